// Package doctest holds the tests that keep the manual true: they run its commands and follow its links.
//
// In a page whose commands are run, the fenced blocks are taken in order, in one scratch folder
// that has the examples:
//
//   - A block after a line that ends in "as `NAME`:" is saved as that file.
//   - Each line of an sh block is a command that must succeed. A backslash continues it.
//   - In a console block, "$ " starts a command, and what follows is all that it prints.
//     There, "..." stands for any text within a line, or alone for any lines.
//     The command must succeed unless the next one is "echo $?".
//
// In the page on diagnostics, each name has a heading and a diff block. The block's first line is a comment
// with a command. Its old side must draw that name from the command, and its new side nothing.
package doctest
