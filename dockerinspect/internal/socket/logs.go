package socket

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"
)

func (s *session) logs(ctx context.Context, args []string) error {
	query := url.Values{"stdout": {"1"}, "stderr": {"1"}, "timestamps": {"1"}}
	flags := newFlags()
	timestamps := flags.Bool("timestamps", false, "")
	tail := flags.String("tail", "all", "")
	for _, bound := range []string{"since", "until"} {
		flags.Func(bound, "", func(value string) error {
			seconds, err := unixTime(value)
			query.Set(bound, seconds)
			return err
		})
	}
	containers, err := parseContainers(flags, args)
	if err != nil || len(containers) != 1 || !*timestamps {
		return errUnplanned
	}
	query.Set("tail", *tail)
	return s.get(ctx, "/containers/"+containers[0]+"/logs", query, s.splitStreams)
}

// unixTime writes a duration ago or an RFC 3339 time as the API takes it.
func unixTime(value string) (string, error) {
	at, err := time.Parse(time.RFC3339, value)
	if err != nil {
		ago, err := time.ParseDuration(value)
		if err != nil {
			return "", err
		}
		at = time.Now().Add(-ago)
	}
	if at.Unix() < 1 { // the API reads 0 as no bound
		at = time.Unix(1, 0)
	}
	return fmt.Sprintf("%d.%09d", at.Unix(), at.Nanosecond()), nil
}

// A log comes in frames. Each has a header with its stream in the first byte and
// its length in the last four.
const (
	headerSize  = 8
	stderrFrame = 2
	errorFrame  = 3 // the engine's own
)

// splitStreams copies a log to stdout and stderr. That of a container with a
// terminal has no frames, and so starts with the first digit of a stamp.
func (s *session) splitStreams(body io.Reader) error {
	log := bufio.NewReaderSize(body, readSize)
	first, err := log.Peek(1)
	if err == nil && first[0] > errorFrame {
		_, err = io.Copy(s.stdout, log)
		return err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	header := make([]byte, headerSize)
	buffer := make([]byte, readSize)
	frame := &io.LimitedReader{R: log}
	for {
		_, err := io.ReadFull(log, header)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		frame.N = int64(binary.BigEndian.Uint32(header[4:]))
		stream := s.stdout
		switch header[0] {
		case stderrFrame:
			stream = s.stderr
		case errorFrame:
			n, _ := io.ReadFull(frame, buffer)
			return fmt.Errorf("error from daemon in stream: %s", buffer[:n])
		}
		if _, err := io.CopyBuffer(stream, frame, buffer); err != nil {
			return err
		}
		if frame.N > 0 {
			return io.ErrUnexpectedEOF
		}
	}
}
