package runfolder

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/textfile"
)

// ConfigVersion is that of Config, and of any other config file.
const ConfigVersion = 1

// LargestConfig is small, as the TOML library takes quadratic time over keys.
const LargestConfig = 256 << 10

// ReadConfig reads any config file.
func ReadConfig(path string) ([]settings.Change, error) {
	text, err := textfile.Read(path, LargestConfig)
	if err != nil {
		return nil, err
	}
	return ParseConfig(path, text)
}

// ParseConfig checks a config's version, if it states one, and leaves that key out.
func ParseConfig(source string, text []byte) (kept []settings.Change, err error) {
	changes, err := settings.ParseTOML(source, text)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if settings.Fold(change.Key) != "version" {
			kept = append(kept, change)
			continue
		}
		version, _ := strconv.Atoi(fmt.Sprint(change.Value)) // 0 is refused
		if err := release.CheckFormat(version, ConfigVersion); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
	}
	return kept, nil
}

// ReadSettings gives a run's settings as text. It needs none of its games or bots.
func ReadSettings(dir string) (map[string]string, error) {
	changes, err := ReadConfig(filepath.Join(dir, Config))
	values := map[string]string{}
	for _, change := range changes {
		values[change.Key] = fmt.Sprint(change.Value)
		if list, isList := change.Value.([]any); isList {
			text, _ := json.Marshal(list) // it came from TOML
			values[change.Key] = string(text)
		}
	}
	return values, err
}
