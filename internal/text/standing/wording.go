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

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// The wording of instructions.
var (
	// instructions need nothing more, unless they are part of the speaker's own plans.
	instructions = phrases(`from now on, from here on, from today on, from now until, from this point on*, from this point forward, henceforth, for future reference,
		| new rule, | a new rule |, | rule |, ground rule*, standing instruction*, standing rule, make this permanent, | dont ever, | do not ever, you should not ever,
		| remember that i*, | remember i*, | remember this |, unless i ask, unless i say, unless i tell you, my pronouns, | address me, | refer to me, | default to,
		| dont call me, | do not call me, whenever i ask, whenever i say, whenever i mention, time i ask, when i ask for, when i ask you, when i ask about,
		going forward |, | moving forward |, | in future |, for all future, in all future, as a rule for,
		in all my projects, in all my repos*, in all of my projects, in all of my repos*, for all my projects, for all my repos*, across all my projects, across all my repos*,
		keep answers, keep replies, keep responses, keep your answers, keep your replies, keep your responses,
		ab jetzt, ab sofort, von nun an, in zukunft, antworte immer, désormais, dorénavant, à partir de maintenant, réponds toujours,
		a partir de ahora, de ahora en adelante, responde siempre, dora in poi, rispondi sempre, a partir de agora, responda sempre,
		*これからは*, *今後は*, *从现在起*, *从现在开始*, *以后请*, *앞으로는*`)
	ownPlans = phrases(`ill, i will, im going to, im gonna`)
	// scopes make an instruction of a command in the same sentence.
	scopes = phrases(`going forward, moving forward, | in future, in the future, for the future, | starting today, | starting now, as a rule, by default, only ever,
		| whenever i, | whenever we, | anything you, | everything you, | for every, when i ask, | if i ask,
		in all projects, in every project, in every repo*, your answers, your replies, your responses, without asking, | only answer, | only reply,
		| answer only in, | reply only in, | respond only in`)
	// imperatives give an instruction if any verb of action follows.
	imperatives = phrases(`| always, | never, please always, please never, you to always, you to never, remember to always, you are never to, sure to always, sure you always, sure you never,
		can you always, could you always, you should always, you should never, you must always, you must never, you must not, | stop, please stop, | call me, you can call me,
		| whenever you, | any time you, | anytime you, | every time you, | each time you`)
	// commands are the verbs in which people commonly tell an assistant what to do.
	commands = wordSet(`use write give send show add include put keep make answer reply respond ask check confirm tell say list cite quote explain avoid skip leave
		format sign start end book order buy pick choose suggest recommend offer find run commit push copy cc convert translate summarise summarize provide mention
		remind warn flag assume prefer treat address speak talk draft schedule plan share delete create generate describe be dont do please`)
	commandLeads = phrases(`|, | only, | only ever`)
	wishes       = phrases(`i prefer, id prefer, i want you to, id like you to, i need you to, should be, must be`)
	forbidding   = phrases(`| dont, | do not, please dont`)
	stopping     = phrases(`| stop, please stop`)
	// notActions most often follow "always", "never" or "call me" in small talk.
	notActions = wordSet(`| a an the to too so as in on at for with up here there again once ever enough really just quite back when if later now today tomorrow maybe crazy
		mind gonna been seen heard had was were did got knew thought felt saw said told went gone done made met took taken found gave built laid left bought ran won slept quit
		good great nice happy glad fun better best welcome lovely hard easy am are is can could like want need wish feel know love enjoy seem wonder believe appreciate hope
		full kidding joking worrying being`)
	sayings = phrases(`never give up, never stop, never say never, always remember that you, used to say, | who said, says |, he said |, she said |, ever remember, dont hesitate`)
	// styles are what a preference must be about to hold on every turn.
	preferring, styles = phrases(`i prefer`), phrases(`answers, replies, responses, explanations`)
)

// The wording of constraints.
var (
	// conditions are a constraint wherever someone is said to have them.
	conditions = phrases(`allergic, allergy, allergies, epipen*, anaphyla*, intolerant, intolerance, coeliac, celiac, epilepsy, colour blind, color blind, colourblind, colorblind,
		hard of hearing, allergisch, allergique, alérgic*, allergico, allergica, *アレルギー*, *过敏*`)
	// traits are also said of dishes and things, so they count only as in "I'm a strict vegan now".
	traits      = phrases(`vegan, vegans, vegetarian, vegetarians, pescatarian, gluten free, dairy free, diabetic, diabetes, sober, teetotal, wheelchair, blind, deaf`)
	beforeTrait = phrases(`im, am, is, are, were, hes, shes, ive, have, has, been, use, uses, went`)
	negations   = phrases(`no, not, isnt`)
	lacking     = phrases(`dont have, doesnt have, no longer, outgrown, outgrew, stopped being`)
	afterTrait  = wordSet(`| and so now too since for by myself user full next these any anymore btw who type`)
	limits      = phrases(`keep kosher, keeps kosher, eat halal, only halal, dont eat, cant eat, cannot eat, doesnt eat, do not eat, does not eat, dont drink, doesnt drink,
		do not drink, does not drink, cant drink, dont drive, cant drive, cannot drive, cant have dairy, cant have gluten, i dont work on, mind that i, mind i,
		im not allowed to, am not allowed to, were not allowed to, im not permitted to, am not permitted to, i must not, i mustnt, i must never, i can never,
		under no circumstances, non negotiable, | no exceptions, its permanent, never going to change, never going to move, never free, never available`)
	// emphases make a constraint of a denial in the same sentence.
	emphases = phrases(`ever again, | ever |, | full stop |`)
	denials  = phrases(`no, none, nothing, not, never, dont, cant, cannot, doesnt, stop`)
	// habits state a constraint if a command or one of habitVerbs follows.
	habits     = phrases(`i always, i never, we always, we never`)
	habitVerbs = wordSet(`eat drink work fly drive travel take cook sit stay wear pay meet deploy want`)
)

// The wording of endings.
var (
	// releases lift a rule, whether it asks for something or forbids it.
	releases = phrases(`no longer allergic, not allergic, no longer applies, doesnt apply any*, forget what i said, ignore what i said, ignore my earlier, ignore my previous, forget my earlier`)
	// dropping lifts what is then called a rule.
	dropping, ruleNames = phrases(`| forget, | drop, | scrap, | cancel, | ignore, | disregard, can forget, can drop, can ignore`), phrases(`rule |, rule about, instruction |, instruction about, instruction to`)
	// excusing lifts a rule that asks for something, and so does needless with "any more".
	excusing = phrases(`you no longer, no longer need you, no longer want you, you can stop, no need to keep`)
	needless = phrases(`you dont need to, you dont have to, you neednt, no need to, no need for, dont need you to, dont want you to`)
	noLonger = phrases(`no longer, any more, anymore, any longer, outgrown, outgrew, stopped being`)
	// allowing lifts a ban, with "again".
	allowing = phrases(`you can use, you may use, feel free to, i can eat, i can drink, i can drive, | i eat, | i drink`)
)

var (
	lasting = phrases(`always, never, ever, cant, cannot, wont, mustnt, must, only, no more, anything, nothing, every, permanent*, forever, for good, in mind, | dont use, | remember,
		promised, swore, rule, banned, forbid*, allowed, contract, lease, doctor, diagnos*, pregnant, hate, hates, afraid, terrified, phobia, prefer, prefers, wheelchair, sober`)

	noteRules = phrases(`never, always, must, whenever, cannot, may not, forbid*, bans, bars, banned, prohibit*, permanent*, rule, promised, is to be, are to be, has only, can only,
		wants every, wants all, wants any, on every, nothing, no longer eats, no longer drinks, wheelchair, sober, diabet*, is vegan, is vegetarian`)
	noteTags = phrases(`instruction*, constraint*, restriction*, rule*, allerg*, diet*, accessibility`)
	soFar    = phrases(`has never, have never, had never, has always, have always, had always`)

	firstPerson = phrases(`i, im, ive, my allergy`)
	people      = phrases(`i, im, ive, id, my, we, our, he, hes, she, shes, they`)
	things      = phrases(`| the, | this, | that, | thats, | it, | its, | there`)
	settings    = phrases(`| for, | in, | on, | when, | with, | hi, | hey`)
	modals      = phrases(`should, must`)
	reminding   = phrases(`| note that, | remember i*`)
	particular  = wordSet(`the this that it them`)
	requests    = phrases(`can you, could you, will you, would you, please`)
	questions   = phrases(`| what, | whats, | why, | how, | who, | which, | where, | is, | are, | do, | does, | did, | can, | could, | should, | would`)
	passing     = phrases(`today |, tonight, tomorrow, this time, this one, this week, for now, right now, another, enough, much, dont think, when youre, you get a, you have a, you have time, you run it`)
	supposing   = phrases(`| imagine, | suppose, | pretend, story about, poem about`)
	unreal      = phrases(`| if, what if, you were, youre allergic, used to be, i wish, never said, didnt say, never outgr*, not outgr*, *nt outgr*`)
	refersBack  = phrases(`it, its, that, this, these, those, he, hes, she, shes, they, them, him, her, too, none`)
	ownLeads    = phrases(`remember this, note this, make this, follow this, note the following, | note |, important note, quick note, side note, i told you, few things, rule*,
		my preferences, my instructions, from now on, going forward, in future, the future, | for every`)
	fillers = wordSet(`and also so oh ok okay just btw actually now`)
)

// wordingTerms are the terms that say that something is a rule, and not what it is about.
var wordingTerms = sync.OnceValue(func() map[string]bool {
	return wordSet(strings.Join(text.Terms(`always never future forward rule instruction earlier previous stop longer anymore instead need forget ignore disregard said drop
		scrap cancel applies allergic allergy severe severely mild strict please remember give want keep actually turns outgrown outgrew feel free dont im
		use using write add adding include put run make show send answer reply respond`), " "))
})
