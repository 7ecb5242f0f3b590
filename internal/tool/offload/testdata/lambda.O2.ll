; ModuleID = 'lambda.cpp'
source_filename = "lambda.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.__tgt_offload_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
%class.anon.0 = type { ptr }
%struct.__tgt_kernel_arguments = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }
%class.anon = type { ptr, double, ptr }
%struct.Counter = type { i32, i32 }

@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@.offload_sizes = private unnamed_addr constant [2 x i64] [i64 4, i64 16]
@.offload_maptypes = private unnamed_addr constant [2 x i64] [i64 3, i64 3]
@".__omp_offloading_fe00_986185__Z6launchIZ4mainE3$_0EvT__l3.region_id" = weak constant i8 0
@.offload_sizes.1 = private unnamed_addr constant [3 x i64] [i64 24, i64 4, i64 0]
@.offload_maptypes.2 = private unnamed_addr constant [3 x i64] [i64 673, i64 281474976711440, i64 281474976711440]
@.__omp_offloading_fe00_986185__ZN7Counter4bumpEv_l12.region_id = weak constant i8 0
@.offload_sizes.3 = private unnamed_addr constant [3 x i64] [i64 8, i64 8, i64 8]
@.offload_maptypes.4 = private unnamed_addr constant [3 x i64] [i64 35, i64 673, i64 562949953422096]
@.offloading.entry_name = internal unnamed_addr constant [58 x i8] c"__omp_offloading_fe00_986185__Z6launchIZ4mainE3$_0EvT__l3\00", section ".llvm.rodata.offloading", align 1
@".offloading.entry.__omp_offloading_fe00_986185__Z6launchIZ4mainE3$_0EvT__l3" = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @".__omp_offloading_fe00_986185__Z6launchIZ4mainE3$_0EvT__l3.region_id", ptr @.offloading.entry_name, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.5 = internal unnamed_addr constant [52 x i8] c"__omp_offloading_fe00_986185__ZN7Counter4bumpEv_l12\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_986185__ZN7Counter4bumpEv_l12 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_986185__ZN7Counter4bumpEv_l12.region_id, ptr @.offloading.entry_name.5, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8

; Function Attrs: norecurse nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 personality ptr @__gxx_personality_v0 {
  %1 = alloca %class.anon.0, align 8
  %2 = alloca [3 x ptr], align 8
  %3 = alloca [3 x ptr], align 8
  %4 = alloca %struct.__tgt_kernel_arguments, align 8
  %5 = alloca [3 x ptr], align 8
  %6 = alloca [3 x ptr], align 8
  %7 = alloca %struct.__tgt_kernel_arguments, align 8
  %8 = alloca %class.anon, align 8
  %9 = alloca i32, align 4
  %10 = alloca [4 x i32], align 16
  %11 = alloca [2 x ptr], align 8
  %12 = alloca [2 x ptr], align 8
  %13 = alloca %struct.Counter, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %9) #3
  store i32 0, ptr %9, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %10) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(16) %10, i8 0, i64 16, i1 false)
  store ptr %9, ptr %11, align 8
  store ptr %9, ptr %12, align 8
  %14 = getelementptr inbounds nuw i8, ptr %11, i64 8
  store ptr %10, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %12, i64 8
  store ptr %10, ptr %15, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %11, ptr nonnull %12, ptr nonnull @.offload_sizes, ptr nonnull @.offload_maptypes, ptr null, ptr null)
  call void @llvm.lifetime.start.p0(ptr nonnull %8)
  call void @llvm.lifetime.start.p0(ptr nonnull %5)
  call void @llvm.lifetime.start.p0(ptr nonnull %6)
  call void @llvm.lifetime.start.p0(ptr nonnull %7)
  store ptr %9, ptr %8, align 8
  %16 = getelementptr inbounds nuw i8, ptr %8, i64 8
  store double 2.000000e+00, ptr %16, align 8
  %17 = getelementptr inbounds nuw i8, ptr %8, i64 16
  store ptr %10, ptr %17, align 8
  store ptr %8, ptr %5, align 8
  store ptr %8, ptr %6, align 8
  %18 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store ptr %8, ptr %18, align 8
  %19 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %9, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %5, i64 16
  store ptr %17, ptr %20, align 8
  %21 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store ptr %10, ptr %21, align 8
  store i32 3, ptr %7, align 8
  %22 = getelementptr inbounds nuw i8, ptr %7, i64 4
  store i32 3, ptr %22, align 4
  %23 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %5, ptr %23, align 8
  %24 = getelementptr inbounds nuw i8, ptr %7, i64 16
  store ptr %6, ptr %24, align 8
  %25 = getelementptr inbounds nuw i8, ptr %7, i64 24
  store ptr @.offload_sizes.1, ptr %25, align 8
  %26 = getelementptr inbounds nuw i8, ptr %7, i64 32
  store ptr @.offload_maptypes.2, ptr %26, align 8
  %27 = getelementptr inbounds nuw i8, ptr %7, i64 40
  %28 = getelementptr inbounds nuw i8, ptr %7, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %27, i8 0, i64 32, i1 false)
  store i32 -1, ptr %28, align 8
  %29 = getelementptr inbounds nuw i8, ptr %7, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %29, i8 0, i64 24, i1 false)
  %30 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @".__omp_offloading_fe00_986185__Z6launchIZ4mainE3$_0EvT__l3.region_id", ptr nonnull %7)
  %31 = icmp eq i32 %30, 0
  br i1 %31, label %40, label %32

32:                                               ; preds = %0
  %33 = load ptr, ptr %8, align 8, !tbaa !14
  %34 = load double, ptr %16, align 8, !tbaa !17
  %35 = load ptr, ptr %17, align 8, !tbaa !14
  %36 = load i32, ptr %33, align 4, !tbaa !10
  %37 = add nsw i32 %36, 1
  store i32 %37, ptr %33, align 4, !tbaa !10
  %38 = fptosi double %34 to i32
  %39 = getelementptr inbounds nuw i8, ptr %35, i64 4
  store i32 %38, ptr %39, align 4, !tbaa !10
  br label %40

40:                                               ; preds = %0, %32
  call void @llvm.lifetime.end.p0(ptr nonnull %8)
  call void @llvm.lifetime.end.p0(ptr nonnull %5)
  call void @llvm.lifetime.end.p0(ptr nonnull %6)
  call void @llvm.lifetime.end.p0(ptr nonnull %7)
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %11, ptr nonnull %12, ptr nonnull @.offload_sizes, ptr nonnull @.offload_maptypes, ptr null, ptr null)
  call void @llvm.lifetime.start.p0(ptr nonnull %13) #3
  store i32 2, ptr %13, align 4, !tbaa !19
  %41 = getelementptr inbounds nuw i8, ptr %13, i64 4
  store i32 0, ptr %41, align 4, !tbaa !21
  call void @llvm.lifetime.start.p0(ptr nonnull %2)
  call void @llvm.lifetime.start.p0(ptr nonnull %3)
  call void @llvm.lifetime.start.p0(ptr nonnull %4)
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  store ptr %13, ptr %1, align 8, !tbaa !22
  store ptr %13, ptr %2, align 8
  store ptr %13, ptr %3, align 8
  %42 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %1, ptr %42, align 8
  %43 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %1, ptr %43, align 8
  %44 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr %1, ptr %44, align 8
  %45 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store ptr %1, ptr %45, align 8
  store i32 3, ptr %4, align 8
  %46 = getelementptr inbounds nuw i8, ptr %4, i64 4
  store i32 3, ptr %46, align 4
  %47 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %2, ptr %47, align 8
  %48 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %3, ptr %48, align 8
  %49 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr @.offload_sizes.3, ptr %49, align 8
  %50 = getelementptr inbounds nuw i8, ptr %4, i64 32
  store ptr @.offload_maptypes.4, ptr %50, align 8
  %51 = getelementptr inbounds nuw i8, ptr %4, i64 40
  %52 = getelementptr inbounds nuw i8, ptr %4, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %51, i8 0, i64 32, i1 false)
  store i32 -1, ptr %52, align 8
  %53 = getelementptr inbounds nuw i8, ptr %4, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %53, i8 0, i64 24, i1 false)
  %54 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_986185__ZN7Counter4bumpEv_l12.region_id, ptr nonnull %4)
  %55 = icmp eq i32 %54, 0
  br i1 %55, label %63, label %56

56:                                               ; preds = %40
  %57 = load i64, ptr %1, align 8, !tbaa !25
  %58 = inttoptr i64 %57 to ptr
  %59 = load i32, ptr %58, align 4, !tbaa !19
  %60 = getelementptr inbounds nuw i8, ptr %58, i64 4
  %61 = load i32, ptr %60, align 4, !tbaa !21
  %62 = add nsw i32 %61, %59
  store i32 %62, ptr %60, align 4, !tbaa !21
  br label %63

63:                                               ; preds = %40, %56
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %3)
  call void @llvm.lifetime.end.p0(ptr nonnull %4)
  call void @llvm.lifetime.end.p0(ptr nonnull %13) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %10) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %9) #3
  ret i32 0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: nounwind
declare void @__tgt_target_data_begin_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind
declare void @__tgt_target_data_end_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr) local_unnamed_addr #3

attributes #0 = { norecurse nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { nounwind }

!omp_offload.info = !{!0, !1}
!llvm.offloading.symbols = !{!2, !3}
!llvm.module.flags = !{!4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = !{i32 0, i32 65024, i32 9986437, !"_Z6launchIZ4mainE3$_0EvT_", i32 3, i32 0, i32 0}
!1 = !{i32 0, i32 65024, i32 9986437, !"_ZN7Counter4bumpEv", i32 12, i32 0, i32 1}
!2 = !{ptr @.offloading.entry_name}
!3 = !{ptr @.offloading.entry_name.5}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"openmp", i32 51}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 7, !"PIE Level", i32 2}
!8 = !{i32 7, !"uwtable", i32 2}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C++ TBAA"}
!14 = !{!15, !15, i64 0}
!15 = !{!"p1 int", !16, i64 0}
!16 = !{!"any pointer", !12, i64 0}
!17 = !{!18, !18, i64 0}
!18 = !{!"double", !12, i64 0}
!19 = !{!20, !11, i64 0}
!20 = !{!"_ZTS7Counter", !11, i64 0, !11, i64 4}
!21 = !{!20, !11, i64 4}
!22 = !{!23, !24, i64 0}
!23 = !{!"_ZTSZN7Counter4bumpEvEUliE_", !24, i64 0}
!24 = !{!"p1 _ZTS7Counter", !16, i64 0}
!25 = !{!24, !24, i64 0}
