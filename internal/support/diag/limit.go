package diag

// MaxSourceSize is the length in bytes of the longest text that is read. A Pos can point anywhere in it.
const MaxSourceSize = 1 << 30
