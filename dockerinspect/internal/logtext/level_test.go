package logtext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/dockerinspect/internal/logtext"
)

func errorLines(line string) int { return read(line).Search(logtext.Query{Tail: 1}).ErrorLines() }

func TestLinesThatTellOfAFailure(t *testing.T) {
	for _, line := range []string{
		"fail: Shop.Checkout[0] no answer",
		"crit: Shop.Host[0] stopping",
		"2026/03/01 10:00:00 [emerg] 1#1: host not found in upstream",
		"[Sun Mar 01 10:00:00 2026] [core:crit] [pid 1] no socket",
		"2026-03-01 10:00:00.123 UTC [1] FATAL:  role does not exist",
		"[2026-03-01T10:00:00] app.CRITICAL: no cart",
		"10:00AM ERR no cart",
		"E0301 10:00:00.123456 1 main.go:12] no cart",
		"03-01 10:00:00.123  17  23 E Shop: no cart",
		"npm ERR! code ENOENT",
		`{"msg":"no cart","data":{"level":"info"},"level":"error"}`,
		`{"level":50,"msg":"no cart"}`,
		`{"t":{"$date":"2026"},"s":"F","msg":"no cart"}`,
		`time=10:00 level=ERROR msg="no cart"`,
		"error: no such file",
		"Error: null pointer",
		"worker 0 failed",
		"10 errors",
		"0 errors, but the upload failed",
		"failed to run the INFO command",
		"lookup failed: 0x80070002",
		"java.io.IOException",
		"/app/main.c:12:error in the header",
		"2 tests failed",
		"worker 0 process failed",
		"could not process failed payments",
	} {
		assert.Equal(t, 1, errorLines(line), line)
	}
}

func TestLinesThatDoNot(t *testing.T) {
	for _, line := range []string{
		"INFO retrying after an error",
		"2026-03-01 10:00:00,123 - shop - WARNING - upload failed",
		"2026-03-01T10:00:00Z\tinfo\tthe last error is cleared",
		"10:00:00 [http worker 1] DEBUG exception mapper loaded",
		"2026-03-01 10:00:00.123 UTC [1] LOG:  checkpoint failed over",
		"warn: Shop.Checkout[0] failed once",
		"I0301 10:00:00.123456 1 main.go:12] error budget is fine",
		`{"level":"info","msg":"ERROR pages loaded"}`,
		`level=debug msg="level=error is off" error=timeout`,
		`job "sync" done, failed: false, error: none`,
		`{"done":true,"error":null,"errors":[],"failed":0}`,
		"done error=<nil> took=3ms",
		"12 passed, 0 failed",
		"compiled with no errors",
		"finished without error",
		"Found 0 errors. Watching for changes.",
		`10.0.0.1 "GET /error.html HTTP/1.1" 200`,
		`10.0.0.1 "GET /login?error=1 HTTP/1.1" 200 "https://example.com/common-errors"`,
		"12 tests ran, 0 tests failed",
		"No checks failed",
		"INFO:shop:id=1 msg=failed",
		"finished without any errors",
		"an error-free run that never failed",
	} {
		assert.Zero(t, errorLines(line), line)
	}
}
