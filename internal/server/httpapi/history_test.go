package httpapi

import "testing"

func TestAnUploadNamesItsFormatAndCanBeMapped(t *testing.T) {
	r := newRig(t, setup{})
	const table = "Case,Problem,Fix\n1,It jams.,\n"
	r.do("POST /v1/spaces/s/history?name=a.csv", table).refused(422, "body")
	r.do("POST /v1/spaces/s/history?map=colour=red", table).refused(422, "map")
	r.do("POST /v1/spaces/s/history?format=morse", table).refused(422, "format")
	got := r.ok("POST /v1/spaces/s/history?name=a.csv&map=text=Problem&map=reply=Fix", table)
	got.has("stored", `1`)
	got.has("files", `[{"name":"a.csv","format":"csv","left_out":{"no text":1}}]`)
}
