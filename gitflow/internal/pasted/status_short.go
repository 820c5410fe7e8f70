package pasted

import "strings"

// This file reads the formats that have one record for each path.

func isShortStatus(record string) bool {
	if len(record) < 4 || record[2] != ' ' || record[:2] == "  " {
		return false
	}
	code := record[:2]
	changed := strings.IndexByte(" MTADRC", code[0]) >= 0 && strings.IndexByte(" MTADRCm?", code[1]) >= 0
	return changed || code == "??" || code == "!!" || stagesNamed(code) != 0
}

// isTrimmedStatus reports whether record is a first line that lost its leading space.
func isTrimmedStatus(record string) bool {
	return isShortStatus(" "+record) && (record[2] == '"' || !strings.Contains(record[2:], " "))
}

func (p *statusParser) parseShort() {
	first, oldNameNext := true, false
	for record := range p.records() {
		switch {
		case oldNameNext:
			oldNameNext = false
		case strings.HasPrefix(record, "## "):
			p.parseBranchHeader(record[len("## "):])
		case isShortStatus(record):
			code := record[:2]
			if stages := stagesNamed(code); stages != 0 {
				p.add(p.path(record[3:]), stages)
			}
			oldNameNext = p.nulEnded && strings.ContainsAny(code, "RC")
		case !first || !isTrimmedStatus(record):
			p.skip(record)
		}
		first = false
	}
}

// parseBranchHeader reads text such as "main...origin/main [ahead 1]".
func (p *statusParser) parseBranchHeader(header string) {
	header, _ = cutAnyPrefix(header, "No commits yet on ", "Initial commit on ")
	header, _, _ = strings.Cut(header, "...")
	if header != "HEAD (no branch)" {
		p.Branch, _, _ = strings.Cut(header, " ")
	}
}

// parseV2Entry reads a changed path ("1 ...") or a conflicted one ("u ..."), which has stages.
func parseV2Entry(record string) (path string, stages Stages, ok bool) {
	switch {
	case strings.HasPrefix(record, "1 "):
		fields := strings.SplitN(record, " ", 9)
		return "", 0, len(fields) == 9 && len(fields[1]) == 2
	case strings.HasPrefix(record, "u "):
		fields := strings.SplitN(record, " ", 11)
		stages = stagesNamed(fields[1])
		return fields[len(fields)-1], stages, len(fields) == 11 && stages != 0
	}
	return "", 0, false
}

// isV2Other reports whether record is a header, a rename, or an untracked or ignored path.
func isV2Other(record string) bool {
	isRename := strings.HasPrefix(record, "2 ") && strings.Count(record, " ") >= 9 && record[4] == ' '
	return isRename || hasAnyPrefix(record, "# branch.", "# stash ", "? ", "! ")
}

func (p *statusParser) parseV2() {
	oldNameNext := false
	for record := range p.records() {
		path, stages, isEntry := parseV2Entry(record)
		switch {
		case oldNameNext:
			oldNameNext = false
		case isEntry && stages != 0:
			p.add(p.path(path), stages)
		case isEntry:
		case isV2Other(record):
			if branch, ok := strings.CutPrefix(record, "# branch.head "); ok && branch != "(detached)" {
				p.Branch = branch
			}
			oldNameNext = p.nulEnded && record[0] == '2'
		default:
			p.skip(record)
		}
	}
}

// parseStaged reads "mode id stage\tpath". A terminal may have made spaces of the tab.
func parseStaged(record string) (path string, stage int, ok bool) {
	mode, rest, _ := strings.Cut(record, " ")
	id, rest, _ := strings.Cut(rest, " ")
	if len(mode) != 6 || !isHash(mode) || !isHash(id) || len(rest) < 3 || rest[0] < '0' || rest[0] > '3' {
		return "", 0, false
	}
	stage = int(rest[0] - '0')
	if rest[1] == '\t' {
		return rest[2:], stage, true
	}
	path = strings.TrimLeft(rest[1:], " ")
	return path, stage, rest[1] == ' ' && path != ""
}

func (p *statusParser) parseStages() {
	for record := range p.records() {
		path, stage, ok := parseStaged(record)
		switch {
		case !ok:
			p.skip(record)
		case stage > 0:
			p.add(p.path(path), 0).Stages |= 1 << (stage - 1)
		}
	}
}

func (p *statusParser) parseNames() {
	for record := range p.records() {
		_, _, isStaged := parseStaged(record)
		isOtherOutput := hasAnyPrefix(record, "fatal: ", "error: ", "usage: ", "diff --", "On branch ")
		if isStaged || isOtherOutput || !p.nulEnded && strings.Contains(record, "\t") {
			p.Conflicted = nil // what went before was no list of names either
			p.skip(record)
			return
		}
		p.add(p.path(record), 0)
	}
	p.OnTrust = len(p.Conflicted) > 0 && !strings.Contains(p.prompt, "--diff-filter=U")
}
