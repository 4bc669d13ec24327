package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const pythonVariable = "SALVO_PYTHON"

// Python is the command that runs a script, which is given as text, with some arguments. The
// interpreter is $SALVO_PYTHON, or that of the virtual environment in which salvo is installed,
// or the first on the PATH.
func Python(script string, arguments ...string) (Command, error) {
	interpreter, err := findPython()
	if err != nil {
		return Command{}, err
	}
	command, err := New(append([]string{interpreter, "-c", script}, arguments...)...)
	if err != nil {
		return command, fmt.Errorf("%w: set %s to the path of a Python 3", err, pythonVariable)
	}
	// The safe path keeps a file called random.py from hiding the standard module.
	return command.WithEnvironment("PYTHONSAFEPATH=1", "PYTHONHASHSEED=0", "PYTHONIOENCODING=utf-8"), nil
}

func findPython() (string, error) {
	if chosen := os.Getenv(pythonVariable); chosen != "" {
		return chosen, nil
	}
	candidates := []string{"python3", "python"}
	if own, err := os.Executable(); err == nil {
		if _, err := os.Stat(filepath.Join(own, "..", "..", "pyvenv.cfg")); err == nil {
			candidates = append([]string{filepath.Join(own, "..", "python")}, candidates...)
		}
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("neither python3 nor python is on the PATH: install Python 3, or set %s to its path", pythonVariable)
}
