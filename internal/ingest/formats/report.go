package formats

// FileReport says what became of one file.
type FileReport struct {
	Name       string         `json:"name"`
	Format     string         `json:"format,omitempty" doc:"As the format option names it."`
	PassedOver string         `json:"passed_over,omitempty" doc:"Why a file in a folder or an archive was not read."`
	LeftOut    map[string]int `json:"left_out,omitempty" doc:"The records that hold no message to store, counted by reason."`
}

// The reasons for which a record is left out. None is an error.
const (
	noText        = "no text"
	bookkeeping   = "bookkeeping"
	byClient      = "written by the client"
	bySubagent    = "sub-agent's work"
	hidden        = "hidden from the user"
	abandoned     = "abandoned branch"
	notToRemember = "marked do not remember"
	notice        = "notice or placeholder"
	heading       = "line outside any turn"
	repeated      = "repeat"
	hugeOutput    = "tool output or attachment over the size limit"
)

func (f *file) leaveOut(reason string) {
	if f.leftOut == nil {
		f.leftOut = map[string]int{}
	}
	f.leftOut[reason]++
}

func (o *opener) tell(r FileReport) {
	if o.opts.OnFile != nil && !o.done() {
		o.opts.OnFile(r)
	}
}
