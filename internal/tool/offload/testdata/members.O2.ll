; ModuleID = 'members.c'
source_filename = "members.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Outer = type { i8, i32, [10 x float], %struct.Inner, i64 }
%struct.Inner = type { i16, [4 x double] }
%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.__tgt_offload_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
%struct.__tgt_kernel_arguments = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }

@shared = dso_local global %struct.Outer zeroinitializer, align 8
@.__omp_offloading_fe00_9861d5_two_members_l9.region_id = weak constant i8 0
@.offload_sizes = private unnamed_addr constant [4 x i64] [i64 0, i64 4, i64 16, i64 4]
@.offload_maptypes = private unnamed_addr constant [4 x i64] [i64 32, i64 281474976710657, i64 281474976710658, i64 33]
@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@.__omp_offloading_fe00_9861d5_nested_l14.region_id = weak constant i8 0
@.offload_sizes.1 = private unnamed_addr constant [4 x i64] [i64 0, i64 16, i64 8, i64 8]
@.offload_maptypes.2 = private unnamed_addr constant [4 x i64] [i64 32, i64 281474976710657, i64 281474976710659, i64 16384]
@.__omp_offloading_fe00_9861d5_global_l19.region_id = weak constant i8 0
@.offload_sizes.3 = private unnamed_addr constant [3 x i64] [i64 0, i64 4, i64 2]
@.offload_maptypes.4 = private unnamed_addr constant [3 x i64] [i64 32, i64 281474976710657, i64 281474976710658]
@.offloading.entry_name = internal unnamed_addr constant [44 x i8] c"__omp_offloading_fe00_9861d5_two_members_l9\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_9861d5_two_members_l9 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_9861d5_two_members_l9.region_id, ptr @.offloading.entry_name, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.5 = internal unnamed_addr constant [40 x i8] c"__omp_offloading_fe00_9861d5_nested_l14\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_9861d5_nested_l14 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_9861d5_nested_l14.region_id, ptr @.offloading.entry_name.5, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.6 = internal unnamed_addr constant [40 x i8] c"__omp_offloading_fe00_9861d5_global_l19\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_9861d5_global_l19 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_9861d5_global_l19.region_id, ptr @.offloading.entry_name.6, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8

; Function Attrs: nounwind uwtable
define dso_local void @two_members() local_unnamed_addr #0 {
  %1 = alloca %struct.Outer, align 8
  %2 = alloca i32, align 4
  %3 = alloca [4 x ptr], align 8
  %4 = alloca [4 x ptr], align 8
  %5 = alloca [4 x i64], align 8
  %6 = alloca %struct.__tgt_kernel_arguments, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #4
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(96) %1, i8 0, i64 96, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #4
  store i32 1, ptr %2, align 4, !tbaa !12
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 4
  %8 = getelementptr inbounds nuw i8, ptr %1, i64 16
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %5, ptr noundef nonnull align 16 dereferenceable(32) @.offload_sizes, i64 32, i1 false)
  store ptr %1, ptr %3, align 8
  store ptr %7, ptr %4, align 8
  store i64 28, ptr %5, align 8
  %9 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %1, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %7, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store ptr %1, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %8, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %3, i64 24
  store ptr %2, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr %2, ptr %14, align 8
  store i32 3, ptr %6, align 8
  %15 = getelementptr inbounds nuw i8, ptr %6, i64 4
  store i32 4, ptr %15, align 4
  %16 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %3, ptr %16, align 8
  %17 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store ptr %4, ptr %17, align 8
  %18 = getelementptr inbounds nuw i8, ptr %6, i64 24
  store ptr %5, ptr %18, align 8
  %19 = getelementptr inbounds nuw i8, ptr %6, i64 32
  store ptr @.offload_maptypes, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %6, i64 40
  %21 = getelementptr inbounds nuw i8, ptr %6, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %20, i8 0, i64 32, i1 false)
  store i32 -1, ptr %21, align 8
  %22 = getelementptr inbounds nuw i8, ptr %6, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %22, i8 0, i64 24, i1 false)
  %23 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861d5_two_members_l9.region_id, ptr nonnull %6)
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #4
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: nounwind
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define dso_local void @nested(ptr noundef %0) local_unnamed_addr #0 {
  %2 = alloca ptr, align 8
  %3 = alloca [4 x ptr], align 8
  %4 = alloca [4 x ptr], align 8
  %5 = alloca [4 x i64], align 8
  %6 = alloca %struct.__tgt_kernel_arguments, align 8
  store ptr %0, ptr %2, align 8, !tbaa !16
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 64
  %8 = getelementptr inbounds nuw i8, ptr %0, i64 88
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %5, ptr noundef nonnull align 16 dereferenceable(32) @.offload_sizes.1, i64 32, i1 false)
  store ptr %0, ptr %3, align 8
  store ptr %7, ptr %4, align 8
  store i64 32, ptr %5, align 8
  %9 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %0, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %7, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store ptr %0, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %8, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %3, i64 24
  store ptr %2, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr %7, ptr %14, align 8
  store i32 3, ptr %6, align 8
  %15 = getelementptr inbounds nuw i8, ptr %6, i64 4
  store i32 4, ptr %15, align 4
  %16 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %3, ptr %16, align 8
  %17 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store ptr %4, ptr %17, align 8
  %18 = getelementptr inbounds nuw i8, ptr %6, i64 24
  store ptr %5, ptr %18, align 8
  %19 = getelementptr inbounds nuw i8, ptr %6, i64 32
  store ptr @.offload_maptypes.2, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %6, i64 40
  %21 = getelementptr inbounds nuw i8, ptr %6, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %20, i8 0, i64 32, i1 false)
  store i32 -1, ptr %21, align 8
  %22 = getelementptr inbounds nuw i8, ptr %6, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %22, i8 0, i64 24, i1 false)
  %23 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861d5_nested_l14.region_id, ptr nonnull %6)
  %24 = icmp eq i32 %23, 0
  br i1 %24, label %30, label %25

25:                                               ; preds = %1
  %26 = load double, ptr %7, align 8, !tbaa !19
  %27 = fptosi double %26 to i64
  %28 = load i64, ptr %8, align 8, !tbaa !21
  %29 = add nsw i64 %28, %27
  store i64 %29, ptr %8, align 8, !tbaa !21
  br label %30

30:                                               ; preds = %25, %1
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local void @global() local_unnamed_addr #0 {
  %1 = alloca [3 x ptr], align 8
  %2 = alloca [3 x ptr], align 8
  %3 = alloca [3 x i64], align 8
  %4 = alloca %struct.__tgt_kernel_arguments, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %3, ptr noundef nonnull align 16 dereferenceable(24) @.offload_sizes.3, i64 24, i1 false)
  store ptr @shared, ptr %1, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @shared, i64 4), ptr %2, align 8
  store i64 46, ptr %3, align 8
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 8
  store ptr @shared, ptr %5, align 8
  %6 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr getelementptr inbounds nuw (i8, ptr @shared, i64 4), ptr %6, align 8
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 16
  store ptr @shared, ptr %7, align 8
  %8 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr getelementptr inbounds nuw (i8, ptr @shared, i64 48), ptr %8, align 8
  store i32 3, ptr %4, align 8
  %9 = getelementptr inbounds nuw i8, ptr %4, i64 4
  store i32 3, ptr %9, align 4
  %10 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %1, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %2, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr %3, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %4, i64 32
  store ptr @.offload_maptypes.4, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %4, i64 40
  %15 = getelementptr inbounds nuw i8, ptr %4, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %14, i8 0, i64 32, i1 false)
  store i32 -1, ptr %15, align 8
  %16 = getelementptr inbounds nuw i8, ptr %4, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %16, i8 0, i64 24, i1 false)
  %17 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861d5_global_l19.region_id, ptr nonnull %4)
  %18 = icmp eq i32 %17, 0
  br i1 %18, label %22, label %19

19:                                               ; preds = %0
  %20 = load i32, ptr getelementptr inbounds nuw (i8, ptr @shared, i64 4), align 4, !tbaa !26
  %21 = trunc i32 %20 to i16
  store i16 %21, ptr getelementptr inbounds nuw (i8, ptr @shared, i64 48), align 8, !tbaa !27
  br label %22

22:                                               ; preds = %19, %0
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  %1 = alloca [3 x ptr], align 8
  %2 = alloca [3 x ptr], align 8
  %3 = alloca [3 x i64], align 8
  %4 = alloca %struct.__tgt_kernel_arguments, align 8
  %5 = alloca ptr, align 8
  %6 = alloca [4 x ptr], align 8
  %7 = alloca [4 x ptr], align 8
  %8 = alloca [4 x i64], align 8
  %9 = alloca %struct.__tgt_kernel_arguments, align 8
  %10 = alloca %struct.Outer, align 8
  %11 = alloca i32, align 4
  %12 = alloca [4 x ptr], align 8
  %13 = alloca [4 x ptr], align 8
  %14 = alloca [4 x i64], align 8
  %15 = alloca %struct.__tgt_kernel_arguments, align 8
  %16 = alloca %struct.Outer, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %16) #4
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(96) %16, i8 0, i64 96, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %12)
  call void @llvm.lifetime.start.p0(ptr nonnull %13)
  call void @llvm.lifetime.start.p0(ptr nonnull %14)
  call void @llvm.lifetime.start.p0(ptr nonnull %15)
  call void @llvm.lifetime.start.p0(ptr nonnull %10) #4
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(96) %10, i8 0, i64 96, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %11) #4
  store i32 1, ptr %11, align 4, !tbaa !12
  %17 = getelementptr inbounds nuw i8, ptr %10, i64 4
  %18 = getelementptr inbounds nuw i8, ptr %10, i64 16
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %14, ptr noundef nonnull align 16 dereferenceable(32) @.offload_sizes, i64 32, i1 false)
  store ptr %10, ptr %12, align 8
  store ptr %17, ptr %13, align 8
  store i64 28, ptr %14, align 8
  %19 = getelementptr inbounds nuw i8, ptr %12, i64 8
  store ptr %10, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %13, i64 8
  store ptr %17, ptr %20, align 8
  %21 = getelementptr inbounds nuw i8, ptr %12, i64 16
  store ptr %10, ptr %21, align 8
  %22 = getelementptr inbounds nuw i8, ptr %13, i64 16
  store ptr %18, ptr %22, align 8
  %23 = getelementptr inbounds nuw i8, ptr %12, i64 24
  store ptr %11, ptr %23, align 8
  %24 = getelementptr inbounds nuw i8, ptr %13, i64 24
  store ptr %11, ptr %24, align 8
  store i32 3, ptr %15, align 8
  %25 = getelementptr inbounds nuw i8, ptr %15, i64 4
  store i32 4, ptr %25, align 4
  %26 = getelementptr inbounds nuw i8, ptr %15, i64 8
  store ptr %12, ptr %26, align 8
  %27 = getelementptr inbounds nuw i8, ptr %15, i64 16
  store ptr %13, ptr %27, align 8
  %28 = getelementptr inbounds nuw i8, ptr %15, i64 24
  store ptr %14, ptr %28, align 8
  %29 = getelementptr inbounds nuw i8, ptr %15, i64 32
  store ptr @.offload_maptypes, ptr %29, align 8
  %30 = getelementptr inbounds nuw i8, ptr %15, i64 40
  %31 = getelementptr inbounds nuw i8, ptr %15, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %30, i8 0, i64 32, i1 false)
  store i32 -1, ptr %31, align 8
  %32 = getelementptr inbounds nuw i8, ptr %15, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %32, i8 0, i64 24, i1 false)
  %33 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861d5_two_members_l9.region_id, ptr nonnull %15)
  call void @llvm.lifetime.end.p0(ptr nonnull %11) #4
  call void @llvm.lifetime.end.p0(ptr nonnull %10) #4
  call void @llvm.lifetime.end.p0(ptr nonnull %12)
  call void @llvm.lifetime.end.p0(ptr nonnull %13)
  call void @llvm.lifetime.end.p0(ptr nonnull %14)
  call void @llvm.lifetime.end.p0(ptr nonnull %15)
  call void @llvm.lifetime.start.p0(ptr nonnull %5)
  call void @llvm.lifetime.start.p0(ptr nonnull %6)
  call void @llvm.lifetime.start.p0(ptr nonnull %7)
  call void @llvm.lifetime.start.p0(ptr nonnull %8)
  call void @llvm.lifetime.start.p0(ptr nonnull %9)
  store ptr %16, ptr %5, align 8, !tbaa !16
  %34 = getelementptr inbounds nuw i8, ptr %16, i64 64
  %35 = getelementptr inbounds nuw i8, ptr %16, i64 88
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %8, ptr noundef nonnull align 16 dereferenceable(32) @.offload_sizes.1, i64 32, i1 false)
  store ptr %16, ptr %6, align 8
  store ptr %34, ptr %7, align 8
  store i64 32, ptr %8, align 8
  %36 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr %16, ptr %36, align 8
  %37 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %34, ptr %37, align 8
  %38 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store ptr %16, ptr %38, align 8
  %39 = getelementptr inbounds nuw i8, ptr %7, i64 16
  store ptr %35, ptr %39, align 8
  %40 = getelementptr inbounds nuw i8, ptr %6, i64 24
  store ptr %5, ptr %40, align 8
  %41 = getelementptr inbounds nuw i8, ptr %7, i64 24
  store ptr %34, ptr %41, align 8
  store i32 3, ptr %9, align 8
  %42 = getelementptr inbounds nuw i8, ptr %9, i64 4
  store i32 4, ptr %42, align 4
  %43 = getelementptr inbounds nuw i8, ptr %9, i64 8
  store ptr %6, ptr %43, align 8
  %44 = getelementptr inbounds nuw i8, ptr %9, i64 16
  store ptr %7, ptr %44, align 8
  %45 = getelementptr inbounds nuw i8, ptr %9, i64 24
  store ptr %8, ptr %45, align 8
  %46 = getelementptr inbounds nuw i8, ptr %9, i64 32
  store ptr @.offload_maptypes.2, ptr %46, align 8
  %47 = getelementptr inbounds nuw i8, ptr %9, i64 40
  %48 = getelementptr inbounds nuw i8, ptr %9, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %47, i8 0, i64 32, i1 false)
  store i32 -1, ptr %48, align 8
  %49 = getelementptr inbounds nuw i8, ptr %9, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %49, i8 0, i64 24, i1 false)
  %50 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861d5_nested_l14.region_id, ptr nonnull %9)
  %51 = icmp eq i32 %50, 0
  br i1 %51, label %57, label %52

52:                                               ; preds = %0
  %53 = load double, ptr %34, align 8, !tbaa !19
  %54 = fptosi double %53 to i64
  %55 = load i64, ptr %35, align 8, !tbaa !21
  %56 = add nsw i64 %55, %54
  store i64 %56, ptr %35, align 8, !tbaa !21
  br label %57

57:                                               ; preds = %0, %52
  call void @llvm.lifetime.end.p0(ptr nonnull %5)
  call void @llvm.lifetime.end.p0(ptr nonnull %6)
  call void @llvm.lifetime.end.p0(ptr nonnull %7)
  call void @llvm.lifetime.end.p0(ptr nonnull %8)
  call void @llvm.lifetime.end.p0(ptr nonnull %9)
  call void @llvm.lifetime.start.p0(ptr nonnull %1)
  call void @llvm.lifetime.start.p0(ptr nonnull %2)
  call void @llvm.lifetime.start.p0(ptr nonnull %3)
  call void @llvm.lifetime.start.p0(ptr nonnull %4)
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %3, ptr noundef nonnull align 16 dereferenceable(24) @.offload_sizes.3, i64 24, i1 false)
  store ptr @shared, ptr %1, align 8
  store ptr getelementptr inbounds nuw (i8, ptr @shared, i64 4), ptr %2, align 8
  store i64 46, ptr %3, align 8
  %58 = getelementptr inbounds nuw i8, ptr %1, i64 8
  store ptr @shared, ptr %58, align 8
  %59 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr getelementptr inbounds nuw (i8, ptr @shared, i64 4), ptr %59, align 8
  %60 = getelementptr inbounds nuw i8, ptr %1, i64 16
  store ptr @shared, ptr %60, align 8
  %61 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr getelementptr inbounds nuw (i8, ptr @shared, i64 48), ptr %61, align 8
  store i32 3, ptr %4, align 8
  %62 = getelementptr inbounds nuw i8, ptr %4, i64 4
  store i32 3, ptr %62, align 4
  %63 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %1, ptr %63, align 8
  %64 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %2, ptr %64, align 8
  %65 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr %3, ptr %65, align 8
  %66 = getelementptr inbounds nuw i8, ptr %4, i64 32
  store ptr @.offload_maptypes.4, ptr %66, align 8
  %67 = getelementptr inbounds nuw i8, ptr %4, i64 40
  %68 = getelementptr inbounds nuw i8, ptr %4, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %67, i8 0, i64 32, i1 false)
  store i32 -1, ptr %68, align 8
  %69 = getelementptr inbounds nuw i8, ptr %4, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %69, i8 0, i64 24, i1 false)
  %70 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861d5_global_l19.region_id, ptr nonnull %4)
  %71 = icmp eq i32 %70, 0
  br i1 %71, label %75, label %72

72:                                               ; preds = %57
  %73 = load i32, ptr getelementptr inbounds nuw (i8, ptr @shared, i64 4), align 4, !tbaa !26
  %74 = trunc i32 %73 to i16
  store i16 %74, ptr getelementptr inbounds nuw (i8, ptr @shared, i64 48), align 8, !tbaa !27
  br label %75

75:                                               ; preds = %57, %72
  call void @llvm.lifetime.end.p0(ptr nonnull %1)
  call void @llvm.lifetime.end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %3)
  call void @llvm.lifetime.end.p0(ptr nonnull %4)
  call void @llvm.lifetime.end.p0(ptr nonnull %16) #4
  ret i32 0
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind }

!omp_offload.info = !{!0, !1, !2}
!llvm.offloading.symbols = !{!3, !4, !5}
!llvm.module.flags = !{!6, !7, !8, !9, !10}
!llvm.ident = !{!11}
!llvm.errno.tbaa = !{!12}

!0 = !{i32 0, i32 65024, i32 9986517, !"global", i32 19, i32 0, i32 2}
!1 = !{i32 0, i32 65024, i32 9986517, !"nested", i32 14, i32 0, i32 1}
!2 = !{i32 0, i32 65024, i32 9986517, !"two_members", i32 9, i32 0, i32 0}
!3 = !{ptr @.offloading.entry_name}
!4 = !{ptr @.offloading.entry_name.5}
!5 = !{ptr @.offloading.entry_name.6}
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
!17 = !{!"p1 _ZTS5Outer", !18, i64 0}
!18 = !{!"any pointer", !14, i64 0}
!19 = !{!20, !20, i64 0}
!20 = !{!"double", !14, i64 0}
!21 = !{!22, !25, i64 88}
!22 = !{!"Outer", !14, i64 0, !13, i64 4, !14, i64 8, !23, i64 48, !25, i64 88}
!23 = !{!"Inner", !24, i64 0, !14, i64 8}
!24 = !{!"short", !14, i64 0}
!25 = !{!"long", !14, i64 0}
!26 = !{!22, !13, i64 4}
!27 = !{!22, !24, i64 48}
