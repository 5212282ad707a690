package embedding_test

import (
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding"
)

const tinyConfig = `{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 16, "intermediate_size": 16,
	"num_attention_heads": 1, "num_hidden_layers": 1, "max_position_embeddings": 16, "type_vocab_size": 2, "vocab_size": 5}`

// tinyWeights returns a safetensors file of random weights for tinyConfig.
func tinyWeights(t testing.TB, seed uint64) string {
	var data []byte
	header, random := map[string]any{}, rand.New(rand.NewPCG(seed, 0))
	add := func(name string, shape ...int) {
		start, count := len(data), 1
		for _, n := range shape {
			count *= n
		}
		for range count {
			data, _ = binary.Append(data, binary.LittleEndian, random.Float32()-0.5)
		}
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	add("embeddings.word_embeddings.weight", 5, 16)
	add("embeddings.position_embeddings.weight", 16, 16)
	add("embeddings.token_type_embeddings.weight", 2, 16)
	for _, name := range []string{"embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"} {
		add(name+".LayerNorm.weight", 16)
		add(name+".LayerNorm.bias", 16)
	}
	for name := range strings.FieldsSeq("attention.self.query attention.self.key attention.self.value attention.output.dense intermediate.dense output.dense") {
		add("encoder.layer.0."+name+".weight", 16, 16)
		add("encoder.layer.0."+name+".bias", 16)
	}
	encoded, err := json.Marshal(header)
	require.NoError(t, err)
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded)))) + string(encoded) + string(data)
}

// openTiny opens a tiny model in which one file has the given content.
func openTiny(t testing.TB, name, content string) (embedding.Embedder, error) {
	return openTinyIn(t, t.TempDir(), name, content)
}

func openTinyIn(t testing.TB, dir, name, content string) (embedding.Embedder, error) {
	files := map[string]string{"config.json": tinyConfig, "vocab.txt": "[UNK]\n[CLS]\n[SEP]\ncat\ndog\n", "model.safetensors": tinyWeights(t, 1)}
	files[name] = content
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "1_Pooling"), 0o700))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return embedding.Open(embedding.Config{Spec: dir})
}

func TestStampChangesWhenVectorsDo(t *testing.T) {
	text := strings.Repeat("cat dog ", 20)
	base, err := openTiny(t, "README.md", "")
	require.NoError(t, err)
	for _, c := range []struct {
		file, content string
		same          bool
	}{
		{"README.md", "another folder", true},
		{"model.safetensors", tinyWeights(t, 2), false},
		{"vocab.txt", "[UNK]\n[CLS]\n[SEP]\ndog\ncat\n", false},
		{"1_Pooling/config.json", `{"pooling_mode_cls_token": true}`, false},
		{"sentence_bert_config.json", `{"max_seq_length": 8}`, false},
	} {
		e, err := openTiny(t, c.file, c.content)
		require.NoError(t, err)
		require.Equal(t, c.same, e.Model() == base.Model(), c.file)
		require.Equal(t, c.same, embed(t, e, text)[0][0] == embed(t, base, text)[0][0], c.file)
	}
}

func TestAFolderNamedForE5GetsItsPrefixes(t *testing.T) {
	const words = "[UNK]\n[CLS]\n[SEP]\nquery\npassage\n"
	plain, err := openTiny(t, "vocab.txt", words)
	require.NoError(t, err)
	e5, err := openTinyIn(t, filepath.Join(t.TempDir(), "e5-small-v2"), "vocab.txt", words)
	require.NoError(t, err)
	require.Equal(t, plain.Model()+"+e5", e5.Model())
	require.Equal(t, embed(t, plain, "passage: cat"), embed(t, e5, "cat"))
	asked, err := e5.EmbedQuery(t.Context(), "cat")
	require.NoError(t, err)
	require.Equal(t, embed(t, plain, "query: cat")[0], asked)
}

func TestBadFolderIsExplained(t *testing.T) {
	weights := tinyWeights(t, 1)
	for _, c := range []struct{ file, content, want string }{
		{"config.json", "{", "reading config.json"},
		{"config.json", strings.Replace(tinyConfig, "bert", "mpnet", 1), "OpenAI-compatible"},
		{"config.json", strings.Replace(tinyConfig, `heads": 1`, `heads": 0`, 1), "out of range"},
		{"config.json", strings.Replace(tinyConfig, `heads": 1`, `heads": 2`, 1), "multiples of 16"},
		{"config.json", strings.Replace(tinyConfig, `layers": 1`, `layers": 2`, 1), "is missing"},
		{"tokenizer_config.json", `{"do_lower_case": false}`, "uncased"},
		{"vocab.txt", "[UNK]\n[CLS]\n[SEP]\na\nb\nc\n", "has 6 pieces"},
		{"model.safetensors", "version of a large file", "git lfs pull"},
		{"model.safetensors", weights[:len(weights)-1], "cut short"},
		{"model.safetensors", strings.ReplaceAll(weights, "F32", "F16"), "not F32"},
	} {
		e, err := openTiny(t, c.file, c.content)
		if err == nil {
			_, err = e.Embed(t.Context(), []string{"cat"})
			require.ErrorIs(t, err, embedding.ErrUnavailable)
		}
		require.ErrorContains(t, err, c.want)
	}
}

func FuzzWeights(f *testing.F) {
	f.Add(tinyWeights(f, 1))
	f.Add("\x02\x00\x00\x00\x00\x00\x00\x00{}")
	f.Fuzz(func(t *testing.T, weights string) {
		e, err := openTiny(t, "model.safetensors", weights)
		require.NoError(t, err)
		if vectors, err := e.Embed(t.Context(), []string{"cat"}); err == nil {
			var squares float32
			for _, x := range vectors[0] {
				squares += x * x
			}
			require.InDelta(t, 1, squares, 1e-4)
		}
	})
}
