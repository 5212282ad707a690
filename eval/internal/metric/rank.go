package metric

import "slices"

// Distinct returns the first k distinct items, in order.
func Distinct(items []string, k int) []string {
	first := make([]string, 0, min(k, len(items)))
	seen := map[string]bool{}
	for _, item := range items {
		if len(first) < k && !seen[item] {
			seen[item], first = true, append(first, item)
		}
	}
	return first
}

// Recall is the share of gold, which is not empty, among the first k distinct items.
func Recall(ranked, gold []string, k int) float64 {
	first, found := Distinct(ranked, k), 0
	for _, item := range gold {
		if slices.Contains(first, item) {
			found++
		}
	}
	return float64(found) / float64(len(gold))
}

// RecallAll is 1 if all of gold is among the first k distinct items, and else 0.
func RecallAll(ranked, gold []string, k int) float64 { return Is(Recall(ranked, gold, k) == 1) }

// Is scores a yes as 1 and a no as 0.
func Is(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
