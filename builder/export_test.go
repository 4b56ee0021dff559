package builder

// NewGeneralBuilder returns a builder that never takes the path of addUnconstrained.
func NewGeneralBuilder() *Builder { return &Builder{generalPathOnly: true} }
