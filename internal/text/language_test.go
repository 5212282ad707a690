package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/text"
)

func TestNotEnglish(t *testing.T) {
	for s, want := range map[string]bool{
		"Wo wohne ich?":                      true,
		"Mañana voy a la playa con el perro": true,
		"Je suis allée au marché":            true,
		"猫を飼っています":                           true,
		"Я купила новый велосипед":           true,
		"kemarin saya pergi ke pasar bersama ibu untuk membeli sayur dan buah segar": true,

		"":                   false,
		"order 2 bags flour": false,
		"Zoë and José met at the café in Köln":                             false,
		"She said \"je ne sais pas\" and then she left the room with them": false,
	} {
		assert.Equal(t, want, text.NotEnglish(text.Words(s)), s)
	}
}
