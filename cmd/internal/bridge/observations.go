package bridge

import (
	"context"

	"github.com/salvo/salvo/datasets"
)

type observationOptions struct {
	Path     string `json:"path"`
	Episodes []int  `json:"episodes"` // in rising order
}

// serveObservations gives Python the columns that a dataset does not store.
func (l *link) serveObservations(ctx context.Context, asked observationOptions) error {
	reader, err := datasets.Open(asked.Path)
	if err != nil {
		return err
	}
	return reader.WriteObservations(ctx, l.out, asked.Episodes)
}
