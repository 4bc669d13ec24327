package neighbours

import "testing"

func TestCornersWrapAfterEveryResize(t *testing.T) {
	var table Table
	for _, c := range []struct {
		width, height int
		first, last   [4]int32
	}{
		{4, 3, [4]int32{8, 1, 4, 3}, [4]int32{7, 8, 3, 10}},
		{3, 4, [4]int32{9, 1, 3, 2}, [4]int32{8, 9, 2, 10}},
		{1, 2, [4]int32{1, 0, 1, 0}, [4]int32{0, 1, 0, 1}},
	} {
		table.Resize(c.width, c.height)
		if first, last := table.Of[0], table.Of[len(table.Of)-1]; first != c.first || last != c.last {
			t.Errorf("%d x %d: corners have %v and %v, want %v and %v", c.width, c.height, first, last, c.first, c.last)
		}
	}
}
