; Every function gets its own error.
declare i32 @print(ptr, ...)

define void @vararg() gc "statepoint-example" {
  %n = call i32 (ptr, ...) @print(ptr null)
  ret void
}

define void @bundle(ptr %f) gc "statepoint-example" {
  call void %f() [ "kcfi"(i32 1) ]
  ret void
}

define void @strategy() gc "mine" {
  ret void
}
