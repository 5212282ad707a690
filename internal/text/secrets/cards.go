package secrets

import (
	"regexp"
	"strings"
)

var (
	// cardShape is the ways in which card numbers are written: in fours, in the
	// groups of American Express and Diners Club, or unbroken.
	cardShape  = regexp.MustCompile(`^(?:\d{4}(?:[ \x{a0}-]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{14,19})\b`)
	separators = strings.NewReplacer(" ", "", "\u00a0", "", "-", "")
	// issuer is the first digits and the lengths of Visa, Mastercard, Mir, Discover,
	// UnionPay, JCB, American Express and Diners Club.
	issuer = regexp.MustCompile(`^(?:(?:4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14}|62\d{17}|3[47]\d{13}|3[068]\d{12})$`)
	// otherNumber matches the text before a number that is something else, since
	// one number in ten passes the check by chance: a labelled one, a fraction, or
	// the rest of an id or of an IBAN.
	otherNumber = regexp.MustCompile(`(?:(?i:\b(?:order|tracking|invoice|reference|ref|booking|confirmation|serial|ticket|parcel|imei|id)` +
		`(?:\W+(?:number|no|code|id|is|was))*\W*)|\d[.-]|\b[A-Z]{2}\d\d(?: [A-Z0-9]{4})* )$`)
	// namedCard matches the text before a number that is a card's all the same: "my card for the booking is".
	namedCard = regexp.MustCompile(`(?i)\b(?:card|visa|mastercard|amex)(?: number)? (?:for|on) [\w ]+:? $`)
)

// maskCards replaces card numbers by their last four digits, which tell a
// person's cards apart and which receipts show too.
func maskCards(s string) string {
	const lookBack = 40
	var b strings.Builder
	done := 0
	for i := 0; i+len("30569309025904") <= len(s); i++ {
		if i < done || s[i] < '2' || s[i] > '6' || !isDigit(s[i+3]) || i > 0 && isAlphanumeric(s[i-1]) && !strings.HasSuffix(s[:i], `\n`) {
			continue
		}
		written := cardShape.FindString(s[i:min(len(s), i+32)])
		digits := separators.Replace(written)
		before := s[max(0, i-lookBack):i]
		if issuer.MatchString(digits) && passesLuhn(digits) && (!otherNumber.MatchString(before) || namedCard.MatchString(before)) {
			b.WriteString(s[done:i] + "[card ending " + digits[len(digits)-4:] + "]")
			done = i + len(written)
		}
	}
	return b.String() + s[done:]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isAlphanumeric(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' }

// passesLuhn checks the last digit of a card number against the others.
func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = d*2%10 + d*2/10
		}
		sum += d
	}
	return sum%10 == 0
}
