declare void @"<b>collect</b>"()

define void @"</script><img src=x onerror=document.title='run'>"(ptr addrspace(1) %"</script><!--", ptr addrspace(1) %"say \22hi\22") gc "statepoint-example" {
  %"back\\slash\5CN" = getelementptr i8, ptr addrspace(1) %"</script><!--", i64 8
  %"größe 世界" = getelementptr i8, ptr addrspace(1) %"say \22hi\22", i64 8
  %"&lt; ; %7" = getelementptr i8, ptr addrspace(1) %"say \22hi\22", i64 16
  %"7" = getelementptr i8, ptr addrspace(1) %"say \22hi\22", i64 24
  call void @"<b>collect</b>"() "statepoint-id"="18446744073709551615"
  store i8 0, ptr addrspace(1) %"back\\slash\5CN"
  store i8 0, ptr addrspace(1) %"gr\C3\B6\C3\9Fe 世界"
  store i8 0, ptr addrspace(1) %"&lt; ; %7"
  store i8 0, ptr addrspace(1) %"7"
  ret void
}
