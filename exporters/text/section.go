package text

// Section is a table under a heading. With neither rows nor a sentence for their lack, it is left out.
type Section struct {
	Title string
	Table *Table
	// IfEmpty stands in place of a table that has no rows.
	IfEmpty string
	// Notes follow the table. Empty ones are skipped.
	Notes []string
}

// HasRows reports whether there is a table to show.
func (s Section) HasRows() bool { return s.Table != nil && len(s.Table.Rows) > 0 }

// IsShown reports whether the section has anything to say.
func (s Section) IsShown() bool { return s.HasRows() || s.IfEmpty != "" }

// Section writes a section, if it is shown.
func (s *Screen) Section(section Section) {
	if !section.IsShown() {
		return
	}
	s.Heading(section.Title)
	if !section.HasRows() {
		s.Say(section.IfEmpty)
		return
	}
	s.Table(section.Table)
	s.Note(section.Notes...)
}
