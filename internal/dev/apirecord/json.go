package apirecord

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// releasedAs has the names under which the record knows packages that have been renamed since, or have taken over its fields.
var releasedAs = map[string]string{"bench": "lab", "stackmap": "listing"}

// JSONFields returns a line for each JSON field name that the code below root declares, with its package.
func JSONFields(root string) ([]string, error) {
	var lines []string
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			field, ok := node.(*ast.Field)
			if !ok || field.Tag == nil {
				continue
			}
			tag, _ := strconv.Unquote(field.Tag.Value) // the parser has checked it
			if name := reflect.StructTag(tag).Get("json"); name != "" && name != "-" {
				lines = append(lines, cmp.Or(releasedAs[file.Name.Name], file.Name.Name)+" "+name)
			}
		}
		return nil
	})
	slices.Sort(lines)
	return slices.Compact(lines), err
}
