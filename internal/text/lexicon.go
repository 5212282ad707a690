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
ain't could've it'd it'll must've should've that'd that'll there'll what're what've where'd who'd would've y'all
der das und ist ich nicht ein eine einen einem mit von zu auf fur im dem mein meine meinen meiner habe sind wir sie es
wo wie wer nach aus bei auch le les une et est je pas des du que qui dans avec el los las una por para del`)

// determiners are words that a noun tends to follow.
var determiners = set(strings.TrimSpace, `a an the my our your his her their some this that of about for at in
ein eine einen einem der das dem mein meine meinen le les une el los las una`)

// denseStops are the commonest function characters of Chinese.
const denseStops = "的了是在我你他她它们和也都就吗呢吧啊这那有个什么"

// commonTerms are everyday English words. They are searched like any other,
// but say too little to be a cue or a tag.
var commonTerms = set(stem, `
able absolutely actually ago agree ahead almost alone along already alright always amazing another anybody anymore anyone
anything anyway appreciate around ask away awesome back bad beautiful become begin believe best better big bit bring btw
bye call care catch certain chance chat check cheer come congrats congratulations consider cool couple course cute day
decide definitely different done dude early easy either else end enjoy enough especially even ever every everybody
everyone everything exactly example excited fantastic far feel felt find fine finally first following forward full fun
get give glad go gonna good gorgeous got gotta great guess guy haha happen happy hard hear hello help hey hi hmm hope
however huge idea image important include incredible indeed instead interesting keep kind kinda know last late lately
later least leave less like likely little lol long look lot love lovely luck lucky make many matter maybe mean mention
might mind moment month much must near need never new next nice nothing now oh ok okay omg one ones often part people
perfect perhaps photo photography pic picture please pretty probably proud provide put quite rather ready real really
recent recently remember remind right say see seem several shall share show since small somebody someone something
sometimes soon sorry sort sound special start stay still stuff super sure take talk tell thank thanks thing think though
thought time today together tomorrow tonight totally tough truly try turn two three use usually various wait wanna want
way week welcome well whatever whether whole wish within without woah wonder wonderful worth wow yay yeah year yep yes
yesterday yet yup aw aww oof oops phew ugh whoa woohoo ya monday tuesday wednesday thursday friday saturday sunday weekend`)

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
