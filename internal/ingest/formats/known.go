package formats

import "slices"

// The formats that other packages name.
const (
	FormatDocument    = "document" // whose Batch is all of a file, however long, and may be empty
	FormatLoCoMo      = "locomo"
	FormatLongMemEval = "longmemeval"
)

// jsonFormat is a shape of JSON record. Each record goes to the first that fits it.
type jsonFormat struct {
	name string
	fits func(object) bool
	read func(*file, entry, object) error
	// log marks an agent's log, which has ever more kinds of line. Once one has
	// fitted, all that follow are its own.
	log bool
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
		{"claude-code", isClaudeCode, readClaudeCode, true},
		{"codex", isCodex, readCodex, true},
		{"gemini-cli", isGeminiCLI, readGeminiCLI, true},
		{"copilot-cli", isCopilotCLI, readCopilotCLI, true},
		{"chatgpt", isChatGPT, readChatGPT, false},
		{"claude", isClaude, readClaude, false},
		{"open-webui", isOpenWebUI, readOpenWebUI, false},
		{"librechat", isLibreChat, readLibreChat, false},
		{"responses", isResponse, readResponse, false},
		{"langfuse", isLangfuse, readLangfuse, false},
		{"langsmith", isLangSmith, readLangSmith, false},
		{"otel", isOTel, readOTel, false},
		{"mem0", isMem0, readMem0, false},
		{"mcp-memory", isMCPMemory, readMCPMemory, false},
		{"slack", isSlack, readSlack, false},
		{"telegram", isTelegram, readTelegram, false},
		{"messenger", isMessenger, readMessenger, false},
		{FormatLoCoMo, isLoCoMo, readLoCoMo, false},
		{FormatLongMemEval, isLongMemEval, readLongMemEval, false},
		{"sharegpt", isShareGPT, readList, false},
		{"messages", isList, readList, false},
		{"native", isNative, readNative, false},
	}
	textFormats = []textFormat{
		{FormatDocument, isDocument, readDocument},
		{"subtitles", isSubtitles, readSubtitles},
		{"whatsapp", isWhatsApp, readWhatsApp},
		{"markdown", isMarkdownChat, readMarkdownChat},
		{"otter", isOtter, readOtter},
		{"transcript", isTranscript, readTranscript},
		{"csv", isTable, readTable},
	}
)

// Names lists the values of Options.Format.
func Names() (names []string) {
	for _, format := range jsonFormats {
		names = append(names, format.name)
	}
	for _, format := range textFormats {
		names = append(names, format.name)
	}
	slices.Sort(names)
	return names
}

// allows reports whether the options leave a format open.
func (o Options) allows(format string) bool {
	if o.Format == "" && len(o.Fields) > 0 {
		return format == "native" || format == "csv"
	}
	return o.Format == "" || foldKey(o.Format) == foldKey(format)
}

// NamesSpaces reports whether the records of a format commonly name their space.
func NamesSpaces(format string) bool {
	return slices.Contains([]string{"native", "messages", "sharegpt", "csv", "mem0"}, format)
}
