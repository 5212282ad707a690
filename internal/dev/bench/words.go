package main

import "strings"

// The commonest words of each sort. Past the end of a list, words are made up.
var (
	nouns = strings.Fields(`work family friend time project house school dog trip team book music dinner car garden
		meeting class movie job kid coffee game weekend party recipe office sister brother mother father doctor photo
		gym course city beach park concert painting camera phone laptop budget bike cat apartment kitchen flight hotel
		interview exam wedding birthday restaurant museum library lake mountain market ticket guitar piano novel podcast
		salad bread cake soup pasta tea wine tennis football yoga marathon hike tent kayak train airport passport visa
		contract client manager deadline report invoice salary promotion mortgage landlord neighbour plumber dentist
		allergy vitamin therapy shoulder knee headache pottery workshop festival charity volunteer shelter puppy parrot
		tomato basil orchard fence roof sofa carpet lamp mirror jacket boots necklace watch wallet backpack umbrella
		server database password spreadsheet presentation conference thesis scholarship lecture tutor homework poem
		theatre gallery sculpture violin choir album chess puzzle telescope aquarium ferry island village castle bridge
		harbour desert forest river waterfall sunset storm insurance pension loan refund subscription warranty battery
		printer keyboard headphones blender oven mattress curtain balcony garage attic cousin nephew niece grandmother`)
	verbs = strings.Fields(`started finished bought found tried visited planned booked watched cooked fixed joined
		ordered painted moved sold borrowed cancelled cleaned discussed recommended learned shared lost missed packed
		signed tested changed checked built designed organised rented replaced reviewed adopted celebrated explored`)
	adjectives = strings.Fields(`new good old great little big busy favourite long local quiet expensive difficult
		lovely cheap early strange bright heavy simple friendly tiring useful crowded cosy modern spicy broken
		wooden weekly annual online outdoor second-hand vegetarian famous tiny noisy reliable`)
	people = strings.Fields(`Maria James Priya Chen Fatima Tom Elena Omar Sofia David Yuki Anna Carlos Nina Ahmed Lucy
		Ivan Grace Mateo Hannah Kofi Laura Arjun Emma Pablo Ingrid Samuel Leila Victor Rosa`)
	places = strings.Fields(`London Berlin Lisbon Chicago Tokyo Paris Toronto Rome Sydney Madrid Boston Vienna Seoul
		Dublin Oslo Nairobi Lima Prague Denver Kyoto Athens Mumbai Cairo Seattle Naples`)
	syllables = strings.Fields("ba ko mi tu ren sol va dor ne pi lam gu fen ra tor li mon sa ber do kin lo par ta")

	speakers = []string{"Ada", "Bruno", "Clara", "Dev"}
	whens    = []string{
		"yesterday", "last week", "last month", "two days ago", "this morning", "last Friday", "last summer",
		"three weeks ago", "on Sunday", "last year",
	}
)

// In a pattern, a capital letter on its own stands for a word: Noun, Verb,
// Adjective, Person, Location, When, Quantity, Speaker or Month.
var (
	statements = patterns(
		"I V the A N with P W.",
		"We V a N for the N, and it was really A.",
		"My N has been so A since I V the N.",
		"P told me that the N in L is A.",
		"I think the N needs a A N before the N.",
		"It took about Q hours, but we V the N W.",
		"That sounds like a A N!",
		"Have you V the N yet?",
		"You could ask P about the N or the N.",
		"I have always wanted a A N, mostly because of my N.",
		"What did you think of the N?",
		"The N at the N was more A than I expected.",
		"We are going to L for the N, so I V a N.",
		"Thanks, that helps a lot.",
	)
	remarks = patterns("I V the N W.", "How was the N?", "That is a A N.", "P V it.", "Sounds good, thanks!", "My N is in L.")

	questions = patterns(
		"What did S say about the N?",
		"When did S mention the A N?",
		"Who V the N with P?",
		"Which N did I like in L?",
		"How many hours did the N take?",
		"What happened to the N and the N in M?",
		"Why does S think that the N needs a A N?",
		"What did P tell me about my N W?",
	)
)

func patterns(list ...string) (split [][]string) {
	for _, p := range list {
		split = append(split, strings.Fields(p))
	}
	return split
}
