; ModuleID = 'strided.c'
source_filename = "strided.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.descriptor_dim = type { i64, i64, i64 }
%struct.descriptor_dim.0 = type { i64, i64, i64 }
%struct.descriptor_dim.1 = type { i64, i64, i64 }

@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@.offload_sizes.1 = private unnamed_addr constant [1 x i64] [i64 2]
@.offload_maptypes.2 = private unnamed_addr constant [1 x i64] [i64 17592186044418]
@.offload_sizes.3 = private unnamed_addr constant [2 x i64] [i64 192, i64 4]
@.offload_maptypes.4 = private unnamed_addr constant [2 x i64] [i64 1, i64 1]
@.offload_sizes.5 = private unnamed_addr constant [1 x i64] [i64 3]
@.offload_maptypes.6 = private unnamed_addr constant [1 x i64] [i64 17592186044417]
@.offload_sizes.7 = private unnamed_addr constant [2 x i64] [i64 4, i64 3]
@.offload_maptypes.8 = private unnamed_addr constant [2 x i64] [i64 2, i64 17592186044418]
@.offload_sizes.9 = private unnamed_addr constant [1 x i64] [i64 128]
@.offload_maptypes.11 = private unnamed_addr constant [1 x i64] [i64 1]

; Function Attrs: nounwind uwtable
define dso_local void @one_dim() local_unnamed_addr #0 {
  %1 = alloca [16 x double], align 16
  %2 = alloca [1 x ptr], align 8
  %3 = alloca [1 x ptr], align 8
  %4 = alloca [1 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [2 x %struct.descriptor_dim], align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(128) %1, i8 0, i64 128, i1 false)
  store ptr %1, ptr %2, align 8
  store ptr %1, ptr %3, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %2, ptr nonnull %3, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  store ptr %1, ptr %4, align 8
  store i64 1, ptr %6, align 8
  %7 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store i64 4, ptr %7, align 8
  %8 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store i64 24, ptr %8, align 8
  %9 = getelementptr inbounds nuw i8, ptr %6, i64 24
  store i64 0, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %6, i64 32
  store i64 1, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %6, i64 40
  store i64 8, ptr %11, align 8
  store ptr %6, ptr %5, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %4, ptr nonnull %5, ptr nonnull @.offload_sizes.1, ptr nonnull @.offload_maptypes.2, ptr null, ptr null)
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %2, ptr nonnull %3, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: nounwind
declare void @__tgt_target_data_begin_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__tgt_target_data_end_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define dso_local void @two_dim() local_unnamed_addr #0 {
  %1 = alloca [6 x [8 x i32]], align 16
  %2 = alloca i32, align 4
  %3 = alloca [2 x ptr], align 8
  %4 = alloca [2 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [1 x ptr], align 8
  %7 = alloca [3 x %struct.descriptor_dim.0], align 8
  %8 = alloca [2 x ptr], align 8
  %9 = alloca [2 x ptr], align 8
  %10 = alloca [3 x %struct.descriptor_dim.1], align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(192) %1, i8 0, i64 192, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #3
  store i32 0, ptr %2, align 4, !tbaa !6
  store ptr %1, ptr %3, align 8
  store ptr %1, ptr %4, align 8
  %11 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %2, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %2, ptr %12, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %3, ptr nonnull %4, ptr nonnull @.offload_sizes.3, ptr nonnull @.offload_maptypes.4, ptr null, ptr null)
  store ptr %1, ptr %5, align 8
  store i64 1, ptr %7, align 8
  %13 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store i64 2, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %7, i64 16
  store i64 64, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %7, i64 24
  store i64 2, ptr %15, align 8
  %16 = getelementptr inbounds nuw i8, ptr %7, i64 32
  store i64 3, ptr %16, align 8
  %17 = getelementptr inbounds nuw i8, ptr %7, i64 40
  store i64 8, ptr %17, align 8
  %18 = getelementptr inbounds nuw i8, ptr %7, i64 48
  store i64 0, ptr %18, align 8
  %19 = getelementptr inbounds nuw i8, ptr %7, i64 56
  store i64 1, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %7, i64 64
  store i64 4, ptr %20, align 8
  store ptr %7, ptr %6, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %5, ptr nonnull %6, ptr nonnull @.offload_sizes.5, ptr nonnull @.offload_maptypes.6, ptr null, ptr null)
  store ptr %2, ptr %8, align 8
  store ptr %2, ptr %9, align 8
  %21 = getelementptr inbounds nuw i8, ptr %8, i64 8
  store ptr %1, ptr %21, align 8
  %22 = getelementptr inbounds nuw i8, ptr %9, i64 8
  store i64 0, ptr %10, align 8
  %23 = getelementptr inbounds nuw i8, ptr %10, i64 8
  store i64 3, ptr %23, align 8
  %24 = getelementptr inbounds nuw i8, ptr %10, i64 16
  store i64 32, ptr %24, align 8
  %25 = getelementptr inbounds nuw i8, ptr %10, i64 24
  store i64 4, ptr %25, align 8
  %26 = getelementptr inbounds nuw i8, ptr %10, i64 32
  store i64 2, ptr %26, align 8
  %27 = getelementptr inbounds nuw i8, ptr %10, i64 40
  store i64 4, ptr %27, align 8
  %28 = getelementptr inbounds nuw i8, ptr %10, i64 48
  store i64 0, ptr %28, align 8
  %29 = getelementptr inbounds nuw i8, ptr %10, i64 56
  store i64 1, ptr %29, align 8
  %30 = getelementptr inbounds nuw i8, ptr %10, i64 64
  store i64 4, ptr %30, align 8
  store ptr %10, ptr %22, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %8, ptr nonnull %9, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.8, ptr null, ptr null)
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %3, ptr nonnull %4, ptr nonnull @.offload_sizes.3, ptr nonnull @.offload_maptypes.4, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local void @variable(i32 noundef %0, i32 noundef %1) local_unnamed_addr #0 {
  %3 = alloca [32 x float], align 16
  %4 = alloca [1 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [1 x ptr], align 8
  %7 = alloca [1 x ptr], align 8
  %8 = alloca [1 x i64], align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(128) %3, i8 0, i64 128, i1 false)
  store ptr %3, ptr %4, align 8
  store ptr %3, ptr %5, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %4, ptr nonnull %5, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  %9 = sext i32 %0 to i64
  %10 = shl nuw nsw i64 %9, 2
  store ptr %3, ptr %6, align 8
  store ptr %3, ptr %7, align 8
  store i64 %10, ptr %8, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %6, ptr nonnull %7, ptr nonnull %8, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %4, ptr nonnull %5, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #3
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  %1 = alloca [32 x float], align 16
  %2 = alloca [1 x ptr], align 8
  %3 = alloca [1 x ptr], align 8
  %4 = alloca [1 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [1 x i64], align 8
  %7 = alloca [16 x double], align 16
  %8 = alloca [1 x ptr], align 8
  %9 = alloca [1 x ptr], align 8
  %10 = alloca [1 x ptr], align 8
  %11 = alloca [1 x ptr], align 8
  %12 = alloca [2 x %struct.descriptor_dim], align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %8)
  call void @llvm.lifetime.start.p0(ptr nonnull %9)
  call void @llvm.lifetime.start.p0(ptr nonnull %10)
  call void @llvm.lifetime.start.p0(ptr nonnull %11)
  call void @llvm.lifetime.start.p0(ptr nonnull %12)
  call void @llvm.lifetime.start.p0(ptr nonnull %7) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(128) %7, i8 0, i64 128, i1 false)
  store ptr %7, ptr %8, align 8
  store ptr %7, ptr %9, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %8, ptr nonnull %9, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  store ptr %7, ptr %10, align 8
  store i64 1, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %12, i64 8
  store i64 4, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %12, i64 16
  store i64 24, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %12, i64 24
  store i64 0, ptr %15, align 8
  %16 = getelementptr inbounds nuw i8, ptr %12, i64 32
  store i64 1, ptr %16, align 8
  %17 = getelementptr inbounds nuw i8, ptr %12, i64 40
  store i64 8, ptr %17, align 8
  store ptr %12, ptr %11, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %10, ptr nonnull %11, ptr nonnull @.offload_sizes.1, ptr nonnull @.offload_maptypes.2, ptr null, ptr null)
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %8, ptr nonnull %9, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %7) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %8)
  call void @llvm.lifetime.end.p0(ptr nonnull %9)
  call void @llvm.lifetime.end.p0(ptr nonnull %10)
  call void @llvm.lifetime.end.p0(ptr nonnull %11)
  call void @llvm.lifetime.end.p0(ptr nonnull %12)
  call void @two_dim()
  call void @llvm.lifetime.start.p0(ptr nonnull %2)
  call void @llvm.lifetime.start.p0(ptr nonnull %3)
  call void @llvm.lifetime.start.p0(ptr nonnull %4)
  call void @llvm.lifetime.start.p0(ptr nonnull %5)
  call void @llvm.lifetime.start.p0(ptr nonnull %6)
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(128) %1, i8 0, i64 128, i1 false)
  store ptr %1, ptr %2, align 8
  store ptr %1, ptr %3, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %2, ptr nonnull %3, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  store ptr %1, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  store i64 20, ptr %6, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %4, ptr nonnull %5, ptr nonnull %6, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %2, ptr nonnull %3, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.11, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %3)
  call void @llvm.lifetime.end.p0(ptr nonnull %4)
  call void @llvm.lifetime.end.p0(ptr nonnull %5)
  call void @llvm.lifetime.end.p0(ptr nonnull %6)
  ret i32 0
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3, !4}
!llvm.ident = !{!5}
!llvm.errno.tbaa = !{!6}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"openmp", i32 51}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"PIE Level", i32 2}
!4 = !{i32 7, !"uwtable", i32 2}
!5 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
