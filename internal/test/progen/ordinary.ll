
@identity = global i64 0
@boundary = global i64 0
@agrees = global i1 false
@number = private constant [13 x i8] c"rs4gc.number\00"

declare void @llvm.va_start(ptr)
declare void @llvm.va_end(ptr)
