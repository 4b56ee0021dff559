package check

import "testing"

// addAll adds a batch of claims as one proof would, and returns how many were new.
func addAll(s *claimSet, value variable) (added int) {
	for at := position(1); at <= 100; at++ {
		if s.add(claim{at: at, value: value}) {
			added++
		}
	}
	s.trim()
	return added
}

func TestClaimsThatNeverComeBackAreForgotten(t *testing.T) {
	var s claimSet
	s.start(0, 1000)
	for value := range variable(1000) {
		if added := addAll(&s, value); added != 100 || s.count > 1000 {
			t.Fatalf("batch %d has %d new claims, and %d are kept", value, added, s.count)
		}
	}
}

func TestClaimsThatComeBackAreKept(t *testing.T) {
	var s claimSet
	s.start(0, 1000)
	const batches = 50
	added := 0
	for k := range variable(100 * batches) {
		added += addAll(&s, k%batches)
	}
	if distinct := 100 * batches; added > 6*distinct {
		t.Errorf("%d claims were proved %d times in all", distinct, added)
	}
}
