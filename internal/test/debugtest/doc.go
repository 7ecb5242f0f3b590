// Package debugtest runs gdb on a program whose objects move at every allocation. It stops at each
// instruction, and wants every variable in every frame to show its present object or to be optimized out.
package debugtest
