package text

import "strings"

// stopWords are English function words, with the few of other European
// languages that are no English words. In any language, a word that is
// everywhere counts for little in a score; this list only saves the work.
var stopWords = set(strings.TrimSpace, `
a about above after again against all also am an and any are aren't as at be because been before being below between
both but by can can't cannot could couldn't did didn't do does doesn't doing don't down during each few for from further
had hadn't has hasn't have haven't having he he'd he'll her here hers herself him himself his how i i'd i'll i'm i've if
in into is isn't it its itself just let me more most my myself no nor not of off on once only or other our ours
ourselves out over own same she she'd she'll should shouldn't so some such than that the their theirs them themselves
then there these they they'd they'll they're they've this those through to too under until up very was wasn't we we'd
we'll we're we've were weren't what when where which while who whom whose why will with won't would wouldn't you you'd
you'll you're you've your yours yourself yourselves
ain't could've it'd it'll must've should've that'd that'll there'll what're what've where'd who'd would've y'all`+otherStops)

const otherStops = `
der das und ist ich nicht ein eine einen einem mit von zu auf fur im dem mein meine meinen meiner habe sind wir sie es
wo wie wer nach aus bei auch le les une et est je pas des du que qui dans avec el los las una por para del`

var otherStopWords = set(strings.TrimSpace, otherStops)

// determiners are words that a noun tends to follow.
var determiners = set(strings.TrimSpace, `a an the my our your his her their some this that of about for at in
ein eine einen einem der das dem mein meine meinen le les une el los las una`)

// denseStops are the commonest function characters of Chinese.
const denseStops = "的了是在我你他她它们和也都就吗呢吧啊这那有个什么"

// commonTerms are everyday English verbs and nouns, in any inflection. They are
// searched like any other word, but say too little to be a cue or a tag.
var commonTerms = set(stem, `
agree ask become begin believe big bit bring call check come consider couple day decide end enjoy example feel find
get give go guess guy happen hear help hope idea include keep kind know leave like long look lot love make matter mean
mention mind moment month need new nice one part people put remember say see seem show small sort sound start stay take
talk tell thank thing think time try turn use wait want way week wish wonder year
monday tuesday wednesday thursday friday saturday sunday weekend`)

// commonWords are the same for adverbs, adjectives and interjections. They count
// only as written, since their stems are those of words that do name something:
// "interesting" and "interest", "several" and "severe", "important" and "import".
var commonWords = set(strings.TrimSpace, `
able absolutely actually ago ahead almost alone along already alright always amazing another anybody anymore anyone
anything anyway appreciate around away awesome back bad beautiful best better bigger biggest certain certainly cool
definitely different done earlier early easier easily easy either else enough especially even ever every everybody
everyone everything exactly excited exciting fantastic far finally fine first following forward full fun glad gonna good
gotta great happy hard however huge important incredible indeed instead interested interesting kinda last late lately
later least less little many maybe might much must near nearly never next nothing now often perfect perhaps please
pretty probably quite rather ready real really recent recently right several shall since somebody someone something
sometimes soon sorry special still stuff super sure though three today together tomorrow tonight totally truly two
usually various wanna welcome well whatever whether whole within without worth yesterday yet
btw bye cheers congrats congratulations haha hello hey hi hmm lol oh ok okay omg oops ugh whoa wow yay yeah yep yes yup`)

// irregular maps English forms that no stemmer relates to their base.
var irregular = func() map[string]string {
	const forms = `
become:became begin:began,begun bite:bitten blow:blew,blown break:broke,broken bring:brought build:built buy:bought
catch:caught choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn drink:drank,drunk drive:drove,driven
eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten
freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden
hold:held keep:kept know:knew,known lead:led learn:learnt lend:lent lose:lost make:made mean:meant meet:met pay:paid
ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent shoot:shot show:shown sing:sang,sung sit:sat
sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam,swum take:took,taken teach:taught
tear:tore,torn tell:told think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn win:won
write:wrote,written child:children foot:feet man:men woman:women mouse:mice tooth:teeth wife:wives knife:knives
shelf:shelves favorite:favourite,favourites,fave,faves,fav color:colour,colours mother:mom,mum,moms father:dad,dads`
	bases := map[string]string{}
	for entry := range strings.FieldsSeq(forms) {
		base, list, _ := strings.Cut(entry, ":")
		for form := range strings.SplitSeq(list, ",") {
			bases[form] = base
		}
	}
	return bases
}()

func set(key func(string) string, list string) map[string]bool {
	words := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		words[key(w)] = true
	}
	return words
}
