package files

// Mapping a large file spares a copy, and lets the parts that are done with leave memory. But a mapping
// shows what others write later, and faults if they truncate. So the file is mapped under a lease: the
// system holds any writer back until the mapping has been replaced with a copy.

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"unsafe"

	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

// shortestMapped is the length from which mapping a file beats copying it.
const shortestMapped = 1 << 20

type mapping struct {
	data []byte
	mu   sync.Mutex
	file *os.File // nil once data is a copy
}

// mapLarge returns nil for a file that is small, is open for writing or cannot be leased.
func mapLarge(path string) (data []byte, evict func()) {
	// Opening a pipe and closing it again would lose its content.
	info, err := os.Stat(path)
	if path == "-" || err != nil || !info.Mode().IsRegular() || info.Size() < shortestMapped {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	writers := make(chan os.Signal, 1)
	signal.Notify(writers, syscall.SIGIO)
	m := &mapping{data: mapLeased(file), file: file}
	if m.data == nil {
		file.Close()
		return nil, nil
	}
	go func() {
		<-writers
		m.detach()
	}()
	return m.data, m.evict
}

func mapLeased(file *os.File) []byte {
	_, _, errno := syscall.Syscall(syscall.SYS_FCNTL, file.Fd(), syscall.F_SETLEASE, syscall.F_RDLCK)
	info, err := file.Stat()
	if errno != 0 || err != nil || info.Size() > reader.MaxSourceSize {
		return nil
	}
	data, _ := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	return data
}

// detach puts a copy at the address of the mapping, in one step, and ends the lease.
func (m *mapping) detach() {
	const mayMoveToFixed = 1 | 2 // MREMAP_MAYMOVE | MREMAP_FIXED
	m.mu.Lock()
	defer m.mu.Unlock()
	copied, err := syscall.Mmap(-1, 0, len(m.data), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return // the writer waits for this program to end
	}
	size := uintptr(copy(copied, m.data))
	_, _, errno := syscall.Syscall6(syscall.SYS_MREMAP, uintptr(unsafe.Pointer(&copied[0])), size, size, mayMoveToFixed, uintptr(unsafe.Pointer(&m.data[0])), 0)
	if errno == 0 {
		_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, m.file.Fd(), syscall.F_SETLEASE, syscall.F_UNLCK)
		m.file.Close()
		m.file = nil
	}
}

func (m *mapping) evict() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.file != nil {
		_ = syscall.Madvise(m.data, syscall.MADV_DONTNEED) // only advice
	}
}
