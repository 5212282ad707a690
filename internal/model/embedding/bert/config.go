package bert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/recollect/recollect/internal/model/embedding/kernel"
)

// The files of a model's folder. It holds either a vocabulary, for WordPiece, or a tokenizer, for Unigram.
const (
	ConfigFile     = "config.json"
	VocabularyFile = "vocab.txt"
	TokenizerFile  = "tokenizer.json"
	LengthFile     = "sentence_bert_config.json"
	WeightsFile    = "model.safetensors"
)

// Config is what a folder's settings files say about its model.
type Config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Segments   int     `json:"type_vocab_size"`
	Words      int     `json:"vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`

	// MaxTokens is where an input is cut.
	MaxTokens int `json:"max_seq_length"`
	// PoolFirst says that a text's vector is its first token's, not the mean.
	PoolFirst bool `json:"pooling_mode_cls_token"`
}

// ReadConfig reads and checks the settings in dir. Where sentence-transformers'
// own files are absent, inputs are cut at 256 tokens and pooled by their mean.
func ReadConfig(dir string) (Config, error) {
	c := Config{Epsilon: 1e-12, MaxTokens: 256}
	tokenizer := struct {
		Uncased bool `json:"do_lower_case"`
	}{true}
	for _, file := range []struct {
		name string
		into any
	}{
		{ConfigFile, &c}, {LengthFile, &c}, {"1_Pooling/config.json", &c}, {"tokenizer_config.json", &tokenizer},
	} {
		data, err := os.ReadFile(filepath.Join(dir, file.name))
		if errors.Is(err, fs.ErrNotExist) && file.name != ConfigFile {
			continue
		}
		if err == nil {
			err = json.Unmarshal(data, file.into)
		}
		if err != nil {
			return c, fmt.Errorf("reading %s: %w", file.name, err)
		}
	}
	if c.Type != "bert" || c.Activation != "gelu" || !tokenizer.Uncased {
		return c, fmt.Errorf("only uncased BERT models with GELU run in process, and this %q model is not one: "+
			"serve it behind an OpenAI-compatible URL", c.Type)
	}
	c.MaxTokens = min(c.MaxTokens, c.Positions)
	return c, c.checkSizes()
}

// ReadVocabulary returns the name and contents of the file in dir that holds the tokens.
func ReadVocabulary(dir string) (name string, data []byte, err error) {
	if data, err = os.ReadFile(filepath.Join(dir, VocabularyFile)); !errors.Is(err, fs.ErrNotExist) {
		return VocabularyFile, data, err
	}
	data, err = os.ReadFile(filepath.Join(dir, TokenizerFile))
	return TokenizerFile, data, err
}

func (c Config) checkSizes() error {
	const largest, fewestTokens = 1 << 20, 8
	for _, n := range []int{c.Width, c.Inner, c.Heads, c.Layers, c.MaxTokens - fewestTokens + 1, c.Positions, c.Segments, c.Words} {
		if n < 1 || n > largest {
			return fmt.Errorf("a size in %s is missing or out of range", ConfigFile)
		}
	}
	if c.Width%(c.Heads*kernel.TileCols) != 0 || c.Inner%kernel.TileCols != 0 {
		return fmt.Errorf("the sizes of heads and layers in %s must be multiples of %d", ConfigFile, kernel.TileCols)
	}
	return nil
}
