package files

import "context"

// FindTool returns the path of the newest version of a tool of LLVM on PATH, or "".
func FindTool(ctx context.Context, name string) string { return newestTool(ctx, name) }
