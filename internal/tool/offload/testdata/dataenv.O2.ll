; ModuleID = 'dataenv.c'
source_filename = "dataenv.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.__tgt_offload_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
%struct.__tgt_kernel_arguments = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }

@pool = dso_local global [32 x i32] zeroinitializer, align 16
@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@.offload_sizes = private unnamed_addr constant [3 x i64] [i64 0, i64 8, i64 8]
@.offload_maptypes = private unnamed_addr constant [3 x i64] [i64 65, i64 16384, i64 8195]
@.__omp_offloading_fe00_986165_region_l8.region_id = weak constant i8 0
@.__omp_offloading_fe00_986165_region_l8_1.region_id = weak constant i8 0
@.offload_sizes.3 = private unnamed_addr constant [2 x i64] [i64 8, i64 8]
@.offload_maptypes.4 = private unnamed_addr constant [2 x i64] [i64 4131, i64 288]
@.offload_maptypes.6 = private unnamed_addr constant [2 x i64] [i64 1025, i64 0]
@.offload_sizes.7 = private unnamed_addr constant [1 x i64] [i64 8]
@.offload_maptypes.8 = private unnamed_addr constant [1 x i64] [i64 4097]
@.offload_sizes.9 = private unnamed_addr constant [2 x i64] [i64 64, i64 24]
@.offload_maptypes.10 = private unnamed_addr constant [2 x i64] [i64 6, i64 8]
@.offload_maptypes.12 = private unnamed_addr constant [1 x i64] [i64 1]
@.__omp_offloading_fe00_986165_deferred_l23.region_id = weak constant i8 0
@.offload_maptypes.14 = private unnamed_addr constant [1 x i64] [i64 35]
@.offload_sizes.18 = private unnamed_addr constant [1 x i64] [i64 24]
@.offload_maptypes.19 = private unnamed_addr constant [1 x i64] zeroinitializer
@.offloading.entry_name = internal unnamed_addr constant [39 x i8] c"__omp_offloading_fe00_986165_region_l8\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_986165_region_l8 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_986165_region_l8.region_id, ptr @.offloading.entry_name, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.20 = internal unnamed_addr constant [41 x i8] c"__omp_offloading_fe00_986165_region_l8_1\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_986165_region_l8_1 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_986165_region_l8_1.region_id, ptr @.offloading.entry_name.20, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.21 = internal unnamed_addr constant [42 x i8] c"__omp_offloading_fe00_986165_deferred_l23\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_986165_deferred_l23 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_986165_deferred_l23.region_id, ptr @.offloading.entry_name.21, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8

; Function Attrs: nounwind uwtable
define dso_local void @region(ptr noundef %0, i32 noundef %1, i32 noundef %2) local_unnamed_addr #0 {
  %4 = alloca ptr, align 8
  %5 = alloca i64, align 8
  %6 = alloca [3 x ptr], align 8
  %7 = alloca [3 x ptr], align 8
  %8 = alloca [3 x i64], align 8
  %9 = alloca [2 x ptr], align 8
  %10 = alloca [2 x ptr], align 8
  %11 = alloca %struct.__tgt_kernel_arguments, align 8
  %12 = alloca [2 x ptr], align 8
  %13 = alloca [2 x ptr], align 8
  %14 = alloca %struct.__tgt_kernel_arguments, align 8
  store ptr %0, ptr %4, align 8, !tbaa !16
  call void @llvm.lifetime.start.p0(ptr nonnull %5) #3
  store i64 0, ptr %5, align 8, !tbaa !19
  %15 = icmp eq i32 %2, 0
  br i1 %15, label %41, label %16

16:                                               ; preds = %3
  %17 = sext i32 %1 to i64
  %18 = shl nuw nsw i64 %17, 2
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %8, ptr noundef nonnull align 16 dereferenceable(24) @.offload_sizes, i64 24, i1 false)
  store ptr %0, ptr %6, align 8
  store ptr %0, ptr %7, align 8
  store i64 %18, ptr %8, align 8
  %19 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %4, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %0, ptr %20, align 8
  %21 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store ptr %5, ptr %21, align 8
  %22 = getelementptr inbounds nuw i8, ptr %7, i64 16
  store ptr %5, ptr %22, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 3, ptr nonnull %6, ptr nonnull %7, ptr nonnull %8, ptr nonnull @.offload_maptypes, ptr null, ptr null)
  %23 = load ptr, ptr %6, align 8
  store ptr %5, ptr %9, align 8
  store ptr %5, ptr %10, align 8
  %24 = getelementptr inbounds nuw i8, ptr %9, i64 8
  store ptr %23, ptr %24, align 8
  %25 = getelementptr inbounds nuw i8, ptr %10, i64 8
  store ptr %23, ptr %25, align 8
  store i32 3, ptr %11, align 8
  %26 = getelementptr inbounds nuw i8, ptr %11, i64 4
  store i32 2, ptr %26, align 4
  %27 = getelementptr inbounds nuw i8, ptr %11, i64 8
  store ptr %9, ptr %27, align 8
  %28 = getelementptr inbounds nuw i8, ptr %11, i64 16
  store ptr %10, ptr %28, align 8
  %29 = getelementptr inbounds nuw i8, ptr %11, i64 24
  store ptr @.offload_sizes.3, ptr %29, align 8
  %30 = getelementptr inbounds nuw i8, ptr %11, i64 32
  store ptr @.offload_maptypes.4, ptr %30, align 8
  %31 = getelementptr inbounds nuw i8, ptr %11, i64 40
  %32 = getelementptr inbounds nuw i8, ptr %11, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %31, i8 0, i64 32, i1 false)
  store i32 -1, ptr %32, align 8
  %33 = getelementptr inbounds nuw i8, ptr %11, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %33, i8 0, i64 24, i1 false)
  %34 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_986165_region_l8.region_id, ptr nonnull %11)
  %35 = icmp eq i32 %34, 0
  br i1 %35, label %53, label %36

36:                                               ; preds = %16
  %37 = icmp ne ptr %23, null
  %38 = zext i1 %37 to i64
  %39 = load i64, ptr %5, align 8, !tbaa !19
  %40 = add nsw i64 %39, %38
  store i64 %40, ptr %5, align 8, !tbaa !19
  br label %53

41:                                               ; preds = %3
  store ptr %5, ptr %12, align 8
  store ptr %5, ptr %13, align 8
  %42 = getelementptr inbounds nuw i8, ptr %12, i64 8
  store ptr %0, ptr %42, align 8
  %43 = getelementptr inbounds nuw i8, ptr %13, i64 8
  store ptr %0, ptr %43, align 8
  store i32 3, ptr %14, align 8
  %44 = getelementptr inbounds nuw i8, ptr %14, i64 4
  store i32 2, ptr %44, align 4
  %45 = getelementptr inbounds nuw i8, ptr %14, i64 8
  store ptr %12, ptr %45, align 8
  %46 = getelementptr inbounds nuw i8, ptr %14, i64 16
  store ptr %13, ptr %46, align 8
  %47 = getelementptr inbounds nuw i8, ptr %14, i64 24
  store ptr @.offload_sizes.3, ptr %47, align 8
  %48 = getelementptr inbounds nuw i8, ptr %14, i64 32
  store ptr @.offload_maptypes.4, ptr %48, align 8
  %49 = getelementptr inbounds nuw i8, ptr %14, i64 40
  %50 = getelementptr inbounds nuw i8, ptr %14, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %49, i8 0, i64 32, i1 false)
  store i32 -1, ptr %50, align 8
  %51 = getelementptr inbounds nuw i8, ptr %14, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %51, i8 0, i64 24, i1 false)
  %52 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_986165_region_l8_1.region_id, ptr nonnull %14)
  br label %54

53:                                               ; preds = %36, %16
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 3, ptr nonnull %6, ptr nonnull %7, ptr nonnull %8, ptr nonnull @.offload_maptypes, ptr null, ptr null)
  br label %54

54:                                               ; preds = %41, %53
  call void @llvm.lifetime.end.p0(ptr nonnull %5) #3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

; Function Attrs: nounwind
declare void @__tgt_target_data_begin_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__tgt_target_data_end_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define dso_local void @unstructured() local_unnamed_addr #0 {
  %1 = alloca [24 x i8], align 16
  %2 = alloca [2 x ptr], align 8
  %3 = alloca [2 x ptr], align 8
  %4 = alloca [1 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [2 x ptr], align 8
  %7 = alloca [2 x ptr], align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(24) %1, i8 0, i64 24, i1 false)
  store ptr @pool, ptr %2, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32), ptr %3, align 8
  %8 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %1, ptr %8, align 8
  %9 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %1, ptr %9, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %2, ptr nonnull %3, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.6, ptr null, ptr null)
  store ptr @pool, ptr %4, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 40), ptr %5, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %4, ptr nonnull %5, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.8, ptr null, ptr null)
  store ptr @pool, ptr %6, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32), ptr %7, align 8
  %10 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %1, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %1, ptr %11, align 8
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %6, ptr nonnull %7, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.10, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4

; Function Attrs: nounwind
declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define dso_local void @deferred() local_unnamed_addr #0 {
  %1 = alloca [1 x ptr], align 8
  %2 = alloca [1 x ptr], align 8
  %3 = tail call i32 @__kmpc_global_thread_num(ptr nonnull @1)
  %4 = tail call ptr @__kmpc_omp_target_task_alloc(ptr nonnull @1, i32 %3, i32 1, i64 64, i64 0, ptr nonnull @.omp_task_entry., i64 -1)
  %5 = getelementptr inbounds nuw i8, ptr %4, i64 40
  store ptr @pool, ptr %5, align 8, !tbaa !21
  %6 = getelementptr inbounds nuw i8, ptr %4, i64 48
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 8), ptr %6, align 8, !tbaa !21
  %7 = getelementptr inbounds nuw i8, ptr %4, i64 56
  store i64 24, ptr %7, align 8, !tbaa !21
  %8 = tail call i32 @__kmpc_omp_task(ptr nonnull @1, i32 %3, ptr %4)
  %9 = tail call i32 @__kmpc_omp_taskwait(ptr nonnull @1, i32 %3)
  %10 = tail call ptr @__kmpc_omp_target_task_alloc(ptr nonnull @1, i32 %3, i32 1, i64 64, i64 8, ptr nonnull @.omp_task_entry..17, i64 -1)
  %11 = load ptr, ptr %10, align 8, !tbaa !22
  store ptr @pool, ptr %11, align 8, !tbaa !26
  %12 = getelementptr inbounds nuw i8, ptr %10, i64 40
  store ptr @pool, ptr %12, align 8, !tbaa !21
  %13 = getelementptr inbounds nuw i8, ptr %10, i64 48
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 8), ptr %13, align 8, !tbaa !21
  %14 = getelementptr inbounds nuw i8, ptr %10, i64 56
  store i64 24, ptr %14, align 8, !tbaa !21
  %15 = tail call i32 @__kmpc_omp_task(ptr nonnull @1, i32 %3, ptr nonnull %10)
  %16 = tail call i32 @__kmpc_omp_taskwait(ptr nonnull @1, i32 %3)
  store ptr @pool, ptr %1, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 8), ptr %2, align 8
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %1, ptr nonnull %2, ptr nonnull @.offload_sizes.18, ptr nonnull @.offload_maptypes.19, ptr null, ptr null)
  ret void
}

; Function Attrs: nounwind
declare void @__tgt_target_data_begin_nowait_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr, i32, ptr, i32, ptr) local_unnamed_addr #3

; Function Attrs: norecurse nounwind uwtable
define internal noundef i32 @.omp_task_entry.(i32 %0, ptr noalias noundef %1) #5 {
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 40
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 48
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 56
  tail call void @__tgt_target_data_begin_nowait_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %3, ptr nonnull %4, ptr nonnull %5, ptr nonnull @.offload_maptypes.12, ptr null, ptr null, i32 0, ptr null, i32 0, ptr null)
  ret i32 0
}

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare noalias ptr @__kmpc_omp_target_task_alloc(ptr, i32, i32, i64, i64, ptr, i64) local_unnamed_addr #3

; Function Attrs: nounwind
declare i32 @__kmpc_omp_task(ptr, i32, ptr) local_unnamed_addr #3

; Function Attrs: convergent nounwind
declare i32 @__kmpc_omp_taskwait(ptr, i32) local_unnamed_addr #6

; Function Attrs: norecurse nounwind uwtable
define internal noundef i32 @.omp_task_entry..17(i32 %0, ptr noalias noundef %1) #5 {
  %3 = alloca %struct.__tgt_kernel_arguments, align 8
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 40
  call void @llvm.lifetime.start.p0(ptr nonnull %3)
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 48
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 56
  store i32 3, ptr %3, align 8, !noalias !28
  %7 = getelementptr inbounds nuw i8, ptr %3, i64 4
  store i32 1, ptr %7, align 4, !noalias !28
  %8 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %4, ptr %8, align 8, !noalias !28
  %9 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store ptr %5, ptr %9, align 8, !noalias !28
  %10 = getelementptr inbounds nuw i8, ptr %3, i64 24
  store ptr %6, ptr %10, align 8, !noalias !28
  %11 = getelementptr inbounds nuw i8, ptr %3, i64 32
  store ptr @.offload_maptypes.14, ptr %11, align 8, !noalias !28
  %12 = getelementptr inbounds nuw i8, ptr %3, i64 40
  %13 = getelementptr inbounds nuw i8, ptr %3, i64 64
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %12, i8 0, i64 24, i1 false)
  store i64 1, ptr %13, align 8, !noalias !28
  %14 = getelementptr inbounds nuw i8, ptr %3, i64 72
  store i32 -1, ptr %14, align 8, !noalias !28
  %15 = getelementptr inbounds nuw i8, ptr %3, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %15, i8 0, i64 24, i1 false)
  %16 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_986165_deferred_l23.region_id, ptr nonnull %3)
  %17 = icmp eq i32 %16, 0
  br i1 %17, label %21, label %18

18:                                               ; preds = %2
  %19 = load i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 8), align 8, !tbaa !12, !noalias !28
  %20 = add nsw i32 %19, 1
  store i32 %20, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 8), align 8, !tbaa !12, !noalias !28
  br label %21

21:                                               ; preds = %2, %18
  call void @llvm.lifetime.end.p0(ptr nonnull %3)
  ret i32 0
}

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  %1 = alloca [24 x i8], align 16
  %2 = alloca [2 x ptr], align 8
  %3 = alloca [2 x ptr], align 8
  %4 = alloca [1 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [2 x ptr], align 8
  %7 = alloca [2 x ptr], align 8
  %8 = alloca [10 x float], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %8) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(40) %8, i8 0, i64 40, i1 false)
  call void @region(ptr noundef nonnull %8, i32 noundef 10, i32 noundef 1)
  call void @llvm.lifetime.start.p0(ptr nonnull %2)
  call void @llvm.lifetime.start.p0(ptr nonnull %3)
  call void @llvm.lifetime.start.p0(ptr nonnull %4)
  call void @llvm.lifetime.start.p0(ptr nonnull %5)
  call void @llvm.lifetime.start.p0(ptr nonnull %6)
  call void @llvm.lifetime.start.p0(ptr nonnull %7)
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(24) %1, i8 0, i64 24, i1 false)
  store ptr @pool, ptr %2, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32), ptr %3, align 8
  %9 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %1, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %1, ptr %10, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %2, ptr nonnull %3, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.6, ptr null, ptr null)
  store ptr @pool, ptr %4, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 40), ptr %5, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %4, ptr nonnull %5, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.8, ptr null, ptr null)
  store ptr @pool, ptr %6, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32), ptr %7, align 8
  %11 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %1, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %1, ptr %12, align 8
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 2, ptr nonnull %6, ptr nonnull %7, ptr nonnull @.offload_sizes.9, ptr nonnull @.offload_maptypes.10, ptr null, ptr null)
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %3)
  call void @llvm.lifetime.end.p0(ptr nonnull %4)
  call void @llvm.lifetime.end.p0(ptr nonnull %5)
  call void @llvm.lifetime.end.p0(ptr nonnull %6)
  call void @llvm.lifetime.end.p0(ptr nonnull %7)
  call void @deferred()
  call void @llvm.lifetime.end.p0(ptr nonnull %8) #3
  ret i32 0
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nounwind }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { norecurse nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { convergent nounwind }

!omp_offload.info = !{!0, !1, !2}
!llvm.offloading.symbols = !{!3, !4, !5}
!llvm.module.flags = !{!6, !7, !8, !9, !10}
!llvm.ident = !{!11}
!llvm.errno.tbaa = !{!12}

!0 = !{i32 0, i32 65024, i32 9986405, !"deferred", i32 23, i32 0, i32 2}
!1 = !{i32 0, i32 65024, i32 9986405, !"region", i32 8, i32 0, i32 0}
!2 = !{i32 0, i32 65024, i32 9986405, !"region", i32 8, i32 1, i32 1}
!3 = !{ptr @.offloading.entry_name}
!4 = !{ptr @.offloading.entry_name.20}
!5 = !{ptr @.offloading.entry_name.21}
!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{i32 7, !"openmp", i32 51}
!8 = !{i32 8, !"PIC Level", i32 2}
!9 = !{i32 7, !"PIE Level", i32 2}
!10 = !{i32 7, !"uwtable", i32 2}
!11 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!12 = !{!13, !13, i64 0}
!13 = !{!"int", !14, i64 0}
!14 = !{!"omnipotent char", !15, i64 0}
!15 = !{!"Simple C/C++ TBAA"}
!16 = !{!17, !17, i64 0}
!17 = !{!"p1 float", !18, i64 0}
!18 = !{!"any pointer", !14, i64 0}
!19 = !{!20, !20, i64 0}
!20 = !{!"long", !14, i64 0}
!21 = !{!14, !14, i64 0}
!22 = !{!23, !18, i64 0}
!23 = !{!"kmp_task_t_with_privates", !24, i64 0, !25, i64 40}
!24 = !{!"kmp_task_t", !18, i64 0, !18, i64 8, !13, i64 16, !14, i64 24, !14, i64 32}
!25 = !{!".kmp_privates.t", !14, i64 0, !14, i64 8, !14, i64 16}
!26 = !{!27, !27, i64 0}
!27 = !{!"p1 int", !18, i64 0}
!28 = !{!29}
!29 = distinct !{!29, !30, !".omp_outlined..15: argument 0"}
!30 = distinct !{!30, !".omp_outlined..15"}
