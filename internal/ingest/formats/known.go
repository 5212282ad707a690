package formats

import "slices"

// The formats that other packages name.
const (
	FormatLoCoMo      = "locomo"
	FormatLongMemEval = "longmemeval"
)

// jsonFormat is a shape of JSON record. Each record goes to the first that fits it.
type jsonFormat struct {
	name string
	fits func(object) bool
	read func(*file, entry, object) error
}

// textFormat is a kind of text file. The first that fits a file's head reads all of it.
type textFormat struct {
	name string
	fits func(*file) bool
	read func(*file)
}

// To add a format, write its two functions in a file of its own, and list them here.
var (
	jsonFormats = []jsonFormat{
		{"chatgpt", isChatGPT, readChatGPT},
		{"claude", isClaude, readClaude},
		{FormatLoCoMo, isLoCoMo, readLoCoMo},
		{FormatLongMemEval, isLongMemEval, readLongMemEval},
		{"sharegpt", isShareGPT, readList},
		{"messages", isList, readList},
		{"native", isNative, readNative},
	}
	textFormats = []textFormat{
		{"transcript", isTranscript, readTranscript},
		{"csv", isTable, readTable},
	}
)

// NamesSpaces reports whether the records of a format commonly name their space.
func NamesSpaces(format string) bool {
	return slices.Contains([]string{"native", "messages", "sharegpt", "csv"}, format)
}
