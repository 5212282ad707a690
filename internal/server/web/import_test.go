package web_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

func TestImporting(t *testing.T) {
	s := newSite(t, "409", "422")
	s.modelDown.Store(true)
	s.open("")
	s.see(".empty", "Nothing is remembered yet")
	s.write("input[type=search]", "ada")
	s.press("button", "Find")
	s.press("a", "into “ada”")

	s.choose("chat.jsonl", `{"speaker":"Ada","content":"I live in Bremen."}`+"\n"+`{"content":"x","time":"`+markup+`"}`)
	s.see(".uploads", "1 stored, 1 refused")
	s.see(".uploads", "Read as native")
	s.see(".uploads .notice", "chat.jsonl:2")
	s.see(".work", "1 job failed")
	s.see(".work .notice", "HTTP 400")
	s.fitsAPhone()
	s.modelDown.Store(false)
	s.press("button", "Retry failed jobs")
	s.see(".work", "Up to date")
	assert.Contains(t, s.exported(), "Ada lives in Bremen.")

	s.choose("broken.jsonl", `{"content": oops}`+"\n")
	s.see(".uploads [role=alert]", "broken.jsonl")
	assert.Equal(t, "0", s.count(".uploads button"), "sending it again would not help")

	s.choose("polish.jsonl", "{\"content\": \"\xa3\xf3d\x9f\"}\n")
	s.see(".uploads [role=alert]", "“Encoding: windows-1252”")
	s.pick("windows-1250")
	s.press(".uploads button", "Send again")
	s.see(".uploads article:first-child", "1 stored")
	assert.Contains(t, s.exported(), "Łódź")

	// A dropped export is known by its first line.
	s.open("#/copy/import")
	s.see("header b", "copy")
	s.eval(`(text, name) => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([text], name));
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
	}`, s.exported(), markup)
	s.see(".uploads", "2 messages, 1 note")
	s.seeAsText(".uploads b")

	// A space that holds other data refuses it, and would again.
	_, err := s.space.AddFact(t.Context(), recollect.NewFact{Text: "Ada rows."})
	require.NoError(t, err)
	s.choose("other.jsonl", s.exported())
	s.see(".uploads [role=alert]", "holds other data")
	assert.Equal(t, "0", s.count(".uploads button"))

	s.press("nav a", "Episodes")
	s.press("a", "Import a file of episodes")
	s.see(".drop", "JSON Lines of episodes")
	s.choose("runs.jsonl", `{"task":"Make tea","steps":[{"state":"kitchen","action":"boil water"}]}`)
	s.press("a", "See the episodes")
	s.see("a.content", "Make tea")
}

func TestAnUploadOutlivesItsView(t *testing.T) {
	s := newSite(t, "422")
	s.open("#/ada/import")
	s.see(".drop", "")
	release := s.delay("history")
	s.choose("stock.csv", "Item,Remark\nflour,Order more rye\nsalt,Plenty is left\n")
	s.press("nav a", "Facts")
	s.see("h1", "Facts")
	release()
	s.see("#toast", "stock.csv could not be imported")
	s.press("#toast a", "See the report")
	s.see(".uploads [role=alert]", "“Fields: text=NAME”")
	assert.NotRegexp(t, `--\w|\?\w`, s.text(".uploads"))
	s.write(".options input", "text=Remark")
	s.press(".uploads button", "Send again")
	s.see(".uploads", "2 stored")
	s.see(".uploads", "Read as csv")
}

func TestAnUploadSaysWhatItLeftOut(t *testing.T) {
	s := newSite(t)
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"chat.json": `{"messages":[{"role":"user","content":"Hello there"},{"role":"assistant","content":null,"tool_calls":[{"id":"1"}]}]}`,
		"user.json": `{"plan":"free"}`,
	} {
		w, err := files.Create(name)
		require.NoError(t, err)
		_, err = w.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
	s.open("#/ada/import")
	s.choose("all.zip", archive.String())
	s.see(".uploads", "Records left out: no text (1)")
	s.see(".uploads details", "1 file passed over")
	s.see(".uploads details li", "user.json")

	s.eval(`() => { [...document.querySelectorAll("option")].find((option) => option.value === "document").selected = true }`)
	s.choose("notes.txt", "The boiler is serviced in March.")
	s.see(".uploads", "Read as document")

	require.NoError(t, proto.BrowserSetDownloadBehavior{Behavior: "deny"}.Call(browser(t)))
	release := s.delay("export")
	s.press("button", "Export")
	s.see(".uploads .working", "Exporting")
	release()
	s.see(".uploads", "Exported")
}

func TestNoImportIsOfferedThatCannotWork(t *testing.T) {
	s := newSite(t, "401", "403", "422")
	s.open("#/?prefix=my+notes")
	s.see(".empty", "is not a space name")
	assert.Equal(t, "0", s.count(".empty a"))
	s.open("#/my%20notes/import")
	s.see("[role=alert]", "is not a space name")
	assert.Equal(t, "0", s.count(".drop"))

	_, secret, err := s.mem.CreateKey(t.Context(), recollect.KeyOptions{Spaces: []string{"ada"}, ReadSpaces: []string{"team"}, Write: true, NoForget: true})
	require.NoError(t, err)
	s.open("#/?prefix=bob")
	s.write("input[type=password]", secret)
	s.press("button", "Continue")
	s.see(".empty", "can write only to ada")
	assert.Equal(t, "0", s.count(".empty a"))
	s.open("#/bob/import")
	s.see("[role=alert]", "no read access")
	s.open("#/team/outline")
	s.see(".empty", "no messages yet")
	assert.Equal(t, "0", s.count(".empty a"))
	s.open("#/team/import")
	s.see(".notice", "can only read")
	assert.Equal(t, "0", s.count(".drop"))
	s.open("#/ada/import")
	s.see(".drop", "")
	assert.Equal(t, "0", s.count("button.danger"))
}
