package standing

import (
	"strings"
	"sync"

	"github.com/recollect/recollect/internal/text"
)

// phrases reads a list in the form of a sentence: no apostrophes, and "|" for the
// edge of a clause. A phrase matches whole words, unless it has "*" at that end.
func phrases(list string) (out []string) {
	for phrase := range strings.SplitSeq(list, ",") {
		phrase = " " + strings.TrimSpace(phrase) + " "
		out = append(out, strings.NewReplacer(" *", "", "* ", "").Replace(phrase))
	}
	return out
}

var (
	instructions = phrases(`from now on, from here on, from today on, from now until, from this point, going forward |,
		in future, for future reference, in all future, henceforth, as a rule, | new rule, | a new rule |, ground rule*, standing instruction*, standing rule,
		make this permanent, dont ever, do not ever, | remember that i*, | remember this, whenever i ask, when i ask, any time i ask,
		unless i ask, unless i say, unless i tell you, all my projects, all my repos*, all of my projects, all of my repos*, my pronouns,
		keep answers, keep replies, keep responses, keep your answers, keep your replies, keep your responses, i prefer answers, i prefer replies, i prefer responses,
		ab jetzt, ab sofort, von nun an, in zukunft, désormais, dorénavant, à partir de maintenant, a partir de ahora, de ahora en adelante,
		dora in poi, a partir de agora, *これからは*, *今後は*, *从现在起*, *从现在开始*, *以后请*, *앞으로는*`)
	// imperatives give an instruction if a verb of action follows.
	imperatives = phrases(`| always, | never, please always, please never, you always, should always, should never,
		must always, must never, you to always, you to never, remember to always, sure to always, | stop, please stop,
		whenever you, any time you, anytime you, every time you, each time you, | anything you, | everything you, | going forward, | call me, you can call me`)
	constraints = phrases(`allergic, allergy, epipen*, anaphyla*, intolerant, lactose intolerance, coeliac, celiac, diabetic, have diabetes, has diabetes, epilepsy,
		im vegan, im a vegan, am vegan, is vegan, im vegetarian, im a vegetarian, am vegetarian, am a vegetarian, is vegetarian, im pescatarian,
		keep kosher, keeps kosher, eat halal, only halal, dont eat, cant eat, cannot eat, doesnt eat, do not eat, dont drink, doesnt drink, do not drink, cant drink,
		sober, teetotal*, wheelchair, im blind, im deaf, colour blind, color blind, colourblind, colorblind, hard of hearing, dont drive, cant drive, cannot drive,
		im not allowed to, am not allowed to, were not allowed to, im not permitted to, am not permitted to, i must not, i mustnt, i can never, under no circumstances, non negotiable, | no exceptions,
		ever again, | ever |, | full stop |, its permanent, is permanent, never going to change, never going to move, never free, never available,
		allergisch, allergique, alérgic*, allergico, allergica, *アレルギー*, *过敏*`)
	// habits state a constraint if a verb of action follows.
	habits = phrases(`i always, i never, we always, we never`)
	// notActions are the words that most often follow "always", "never" or "whenever you" in small talk.
	notActions = strings.Fields(`| a an the to too so as in on at for with up here there again once ever enough really just quite back when if later tomorrow
		mind been seen heard had was were did got knew thought felt saw said told went gone done made met took taken found gave built laid left bought ran won slept quit
		good great nice happy glad fun better best welcome lovely hard easy am are is have can could like want need wish feel
		think know love enjoy find seem get forget wonder believe try look appreciate hope understand see learn mean happen`)

	releases = phrases(`no longer allergic, not allergic, no longer vegan, no longer vegetarian, no longer a vegan, no longer a vegetarian, not vegan any*, not vegetarian any*,
		you no longer, no longer need you, no longer want you, no longer applies, doesnt apply any*, you can stop, no need to keep,
		forget what i said, ignore what i said, forget the rule, forget that rule, forget my rule, drop the rule, drop that rule, scrap the rule, scrap that rule, cancel that rule`)
	// excusing lifts a rule only if it says "any more" or names a constraint. Alone it is for one turn.
	excusing = phrases(`outgrown, outgrew, you dont need to, you dont have to, you neednt`)
	revoking = phrases(`stop, instead, no longer, any more, anymore, no more`)

	lasting = phrases(`always, never, ever, cant, cannot, wont, mustnt, must, only, no more, anything, nothing, every, permanent*, forever, for good, in mind,
		promised, swore, rule, banned, forbid*, allowed, contract, lease, doctor, diagnos*, pregnant, hate, hates, afraid, terrified, phobia, prefer, prefers`)

	noteRules = phrases(`never, always, must, whenever, cannot, may not, forbid*, bans, bars, banned, prohibit*, permanent*, rule, promised, is to be, are to be, has only, can only,
		wants every, wants all, wants any, on every, nothing, no longer eats, no longer drinks`)
	noteTags = phrases(`instruction*, constraint*, restriction*, rule*, allerg*, diet*, accessibility`)

	soFar       = phrases(`has never, have never, had never, has always, have always, had always`)
	firstPerson = phrases(`i, im, ive, my allergy`)
	cheering    = phrases(`never give up, never stop, always believe, always remember that you`)
	requests    = phrases(`can you, could you, will you, would you, please`)
	supposing   = phrases(`| if, what if, | imagine, | suppose, | pretend, used to be, story about, poem about`)
	refersBack  = phrases(`it, its, that, this, these, those, he, hes, she, shes, they, them, him, her, too, none`)
	ownLeads    = phrases(`remember this, note this, make this, follow this, rule*, my preferences, my instructions, from now on, going forward, in future`)
	fillers     = strings.Fields(`and also so but oh ok okay just please btw actually now`)
)

// wordingTerms are the terms that say that something is a rule, and not what it is about.
var wordingTerms = sync.OnceValue(func() map[string]bool {
	terms := map[string]bool{}
	for _, term := range text.Terms(`always never future forward rule stop longer anymore instead need forget ignore said drop scrap cancel applies
		allergic allergy please remember give want keep actually turns outgrown outgrew
		use using write add include put run make show send answer reply`) {
		terms[term] = true
	}
	return terms
})
