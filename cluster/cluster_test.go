package cluster

import (
	"fmt"
	"reflect"
	"testing"
)

func TestEveryOptionIsPassedOn(t *testing.T) {
	access, log := Access{"token", "creds", "cert", "key", "ca"}, func(string) {}
	owner := Options{"listen", "url", access, 1, 2, true, log}
	worker := WorkerOptions{"url", access, 1, "name", []string{"program"}, 2, log}
	for _, pair := range [][2]any{{owner, owner.internal()}, {worker, worker.internal()}} {
		public, internal := reflect.ValueOf(pair[0]), reflect.ValueOf(pair[1])
		for field, got := range internal.Fields() {
			if want := public.FieldByName(field.Name); field.IsExported() && fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s.%s is %v, not %v", public.Type(), field.Name, got, want)
			}
		}
	}
}
