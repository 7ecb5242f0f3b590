package gc

// FrameReader is the symbol that a module with frame records refers to, so that it links only with a
// runtime that reads them. Converting its stack map turns the reference into 0.
const FrameReader = "rs4gc_reads_frame_records"
