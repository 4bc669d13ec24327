package halite4

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	largestUnpacked = 512 << 20
	mostPackedFiles = 20_000
)

// packedFile is one of a submission that is a .tar.gz.
type packedFile struct {
	name string
	mode fs.FileMode
	text []byte
}

func isArchive(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz")
}

// pack gives the same bytes for the same files.
func pack(files []packedFile) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, file := range files {
		header := tar.Header{Name: file.name, Mode: int64(file.mode), Size: int64(len(file.text)), ModTime: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(file.text); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}

func readArchive(from io.Reader) (files []packedFile, _ error) {
	zipped, err := gzip.NewReader(from)
	if err != nil {
		return nil, err
	}
	archive, room := tar.NewReader(zipped), int64(largestUnpacked)
	for range mostPackedFiles + 1 {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, io.LimitReader(zipped, room)) // the checksum comes last
			return files, err
		case err != nil:
			return nil, err
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			continue
		case header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name):
			return nil, fmt.Errorf("%q is not an ordinary file within it", header.Name)
		case header.Size > room:
			return nil, fmt.Errorf("it holds more than %d MB", largestUnpacked>>20)
		}
		text, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files, room = append(files, packedFile{path.Clean(header.Name), header.FileInfo().Mode().Perm(), text}), room-header.Size
	}
	return nil, fmt.Errorf("it holds more than %d files", mostPackedFiles)
}

// unpack writes files into a new temporary folder.
func unpack(files []packedFile) (folder string, err error) {
	if folder, err = os.MkdirTemp("", "salvo-submission"); err != nil {
		return "", err
	}
	for _, file := range files {
		to := filepath.Join(folder, file.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, file.text, file.mode|0o600)); err != nil {
			return "", errors.Join(err, os.RemoveAll(folder))
		}
	}
	return folder, nil
}
