// Package backendtest runs frames of many shapes through llc, and shows that a walk finds the root of each.
// It is the evidence for what internal/transform/backend assumes. AArch64 runs under qemu.
package backendtest
