; flags: --upgrade
declare void @collect(ptr nocapture) argmemonly

define <2 x i32> @f(ptr %p) gc "statepoint-example" {
  call void @collect(ptr %p)
  store i32 0, ptr %p
  ret <2 x i32> <i32 1, i32 1>
}
