; ModuleID = 'mapper.c'
source_filename = "mapper.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Buf = type { i32, ptr }
%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.__tgt_offload_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
%struct.__tgt_kernel_arguments = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }

@by_default.one = internal global %struct.Buf zeroinitializer, align 8
@.__omp_offloading_fe00_9861c3_by_default_l8.region_id = weak constant i8 0
@.offload_sizes = private unnamed_addr constant [1 x i64] [i64 16]
@.offload_maptypes = private unnamed_addr constant [1 x i64] [i64 35]
@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@.__omp_offloading_fe00_9861c3_by_name_l15.region_id = weak constant i8 0
@.offload_sizes.1 = private unnamed_addr constant [2 x i64] [i64 4, i64 16]
@.offload_maptypes.2 = private unnamed_addr constant [2 x i64] [i64 34, i64 33]
@.offload_maptypes.4 = private unnamed_addr constant [1 x i64] [i64 1]
@.offload_maptypes.6 = private unnamed_addr constant [1 x i64] [i64 2]
@.offload_sizes.7 = private unnamed_addr constant [1 x i64] [i64 32]
@.offload_maptypes.8 = private unnamed_addr constant [1 x i64] [i64 8]
@.offloading.entry_name = internal unnamed_addr constant [43 x i8] c"__omp_offloading_fe00_9861c3_by_default_l8\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_9861c3_by_default_l8 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_9861c3_by_default_l8.region_id, ptr @.offloading.entry_name, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.9 = internal unnamed_addr constant [41 x i8] c"__omp_offloading_fe00_9861c3_by_name_l15\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_9861c3_by_name_l15 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_9861c3_by_name_l15.region_id, ptr @.offloading.entry_name.9, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8

; Function Attrs: nounwind uwtable
define dso_local void @by_default(ptr noundef %0) local_unnamed_addr #0 {
  %2 = alloca [1 x ptr], align 8
  %3 = alloca [1 x ptr], align 8
  %4 = alloca [1 x ptr], align 8
  %5 = alloca %struct.__tgt_kernel_arguments, align 8
  store i32 4, ptr @by_default.one, align 8, !tbaa !10
  store i32 0, ptr getelementptr inbounds nuw (i8, ptr @by_default.one, i64 4), align 4
  store ptr %0, ptr getelementptr inbounds nuw (i8, ptr @by_default.one, i64 8), align 8, !tbaa !14
  store ptr @by_default.one, ptr %2, align 8
  store ptr @by_default.one, ptr %3, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %4, align 8
  store i32 3, ptr %5, align 8
  %6 = getelementptr inbounds nuw i8, ptr %5, i64 4
  store i32 1, ptr %6, align 4
  %7 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store ptr %2, ptr %7, align 8
  %8 = getelementptr inbounds nuw i8, ptr %5, i64 16
  store ptr %3, ptr %8, align 8
  %9 = getelementptr inbounds nuw i8, ptr %5, i64 24
  store ptr @.offload_sizes, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %5, i64 32
  store ptr @.offload_maptypes, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %5, i64 40
  store ptr null, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %5, i64 48
  store ptr %4, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %5, i64 56
  %14 = getelementptr inbounds nuw i8, ptr %5, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %13, i8 0, i64 16, i1 false)
  store i32 -1, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %5, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %15, i8 0, i64 24, i1 false)
  %16 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861c3_by_default_l8.region_id, ptr nonnull %5)
  %17 = icmp eq i32 %16, 0
  br i1 %17, label %21, label %18

18:                                               ; preds = %1
  %19 = load i32, ptr @by_default.one, align 8, !tbaa !17
  %20 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @by_default.one, i64 8), align 8, !tbaa !19
  store i32 %19, ptr %20, align 4, !tbaa !10
  br label %21

21:                                               ; preds = %18, %1
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

; Function Attrs: noinline nounwind
define internal void @.omp_mapper._ZTS3Buf.default(ptr noundef %0, ptr noundef %1, ptr noundef %2, i64 noundef %3, i64 noundef %4, ptr noundef %5) #2 {
  %7 = getelementptr i8, ptr %2, i64 %3
  %8 = icmp ugt i64 %3, 16
  %9 = and i64 %4, 8
  %10 = icmp ne ptr %1, %2
  %11 = and i64 %4, 16
  %12 = icmp ne i64 %11, 0
  %13 = and i1 %10, %12
  %14 = or i1 %8, %13
  %15 = icmp eq i64 %9, 0
  %16 = and i1 %15, %14
  br i1 %16, label %17, label %20

17:                                               ; preds = %6
  %18 = and i64 %4, -524
  %19 = or disjoint i64 %18, 512
  tail call void @__tgt_push_mapper_component(ptr %0, ptr %1, ptr %2, i64 %3, i64 %19, ptr %5)
  br label %20

20:                                               ; preds = %17, %6
  %21 = icmp eq i64 %3, 0
  br i1 %21, label %59, label %22

22:                                               ; preds = %20
  %23 = and i64 %4, 3
  br label %24

24:                                               ; preds = %22, %50
  %25 = phi ptr [ %31, %50 ], [ %2, %22 ]
  %26 = getelementptr inbounds nuw i8, ptr %25, i64 8
  %27 = load ptr, ptr %26, align 8, !tbaa !19
  %28 = load i32, ptr %25, align 8, !tbaa !17
  %29 = sext i32 %28 to i64
  %30 = shl nuw nsw i64 %29, 2
  %31 = getelementptr i8, ptr %25, i64 16
  %32 = tail call i64 @__tgt_mapper_num_components(ptr %0)
  %33 = shl i64 %32, 48
  tail call void @__tgt_push_mapper_component(ptr %0, ptr nonnull %25, ptr nonnull %25, i64 16, i64 %33, ptr null)
  %34 = add nuw i64 %33, 281474976710659
  switch i64 %23, label %35 [
    i64 0, label %38
    i64 1, label %42
    i64 2, label %46
    i64 3, label %36
  ]

35:                                               ; preds = %24
  unreachable

36:                                               ; preds = %24
  tail call void @__tgt_push_mapper_component(ptr %0, ptr nonnull %25, ptr nonnull %25, i64 16, i64 %34, ptr null)
  %37 = add nuw i64 %33, 281474976710675
  br label %50

38:                                               ; preds = %24
  %39 = and i64 %34, -281474976710656
  tail call void @__tgt_push_mapper_component(ptr %0, ptr nonnull %25, ptr nonnull %25, i64 16, i64 %39, ptr null)
  %40 = add nuw i64 %33, 281474976710675
  %41 = and i64 %40, -281474976710640
  br label %50

42:                                               ; preds = %24
  %43 = and i64 %34, -281474976710655
  tail call void @__tgt_push_mapper_component(ptr %0, ptr nonnull %25, ptr nonnull %25, i64 16, i64 %43, ptr null)
  %44 = add nuw i64 %33, 281474976710675
  %45 = and i64 %44, -281474976710639
  br label %50

46:                                               ; preds = %24
  %47 = and i64 %34, -281474976710654
  tail call void @__tgt_push_mapper_component(ptr %0, ptr nonnull %25, ptr nonnull %25, i64 16, i64 %47, ptr null)
  %48 = add nuw i64 %33, 281474976710675
  %49 = and i64 %48, -281474976710638
  br label %50

50:                                               ; preds = %36, %46, %42, %38
  %51 = phi i64 [ %41, %38 ], [ %45, %42 ], [ %49, %46 ], [ %37, %36 ]
  tail call void @__tgt_push_mapper_component(ptr %0, ptr nonnull %26, ptr %27, i64 %30, i64 %51, ptr null)
  %52 = icmp eq ptr %31, %7
  br i1 %52, label %53, label %24

53:                                               ; preds = %50
  %54 = icmp ne i64 %9, 0
  %55 = and i1 %8, %54
  br i1 %55, label %56, label %59

56:                                               ; preds = %53
  %57 = and i64 %4, -516
  %58 = or disjoint i64 %57, 512
  tail call void @__tgt_push_mapper_component(ptr %0, ptr %1, ptr %2, i64 %3, i64 %58, ptr %5)
  br label %59

59:                                               ; preds = %56, %53, %20
  ret void
}

; Function Attrs: nounwind
declare void @__tgt_push_mapper_component(ptr, ptr, ptr, i64, i64, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare i64 @__tgt_mapper_num_components(ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define dso_local void @by_name(ptr noundef %0) local_unnamed_addr #0 {
  %2 = alloca %struct.Buf, align 8
  %3 = alloca i32, align 4
  %4 = alloca [2 x ptr], align 8
  %5 = alloca [2 x ptr], align 8
  %6 = alloca [2 x ptr], align 8
  %7 = alloca %struct.__tgt_kernel_arguments, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #3
  store i32 4, ptr %2, align 8, !tbaa !17
  %8 = getelementptr inbounds nuw i8, ptr %2, i64 4
  store i32 0, ptr %8, align 4
  %9 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %0, ptr %9, align 8, !tbaa !19
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #3
  store i32 0, ptr %3, align 4, !tbaa !10
  store ptr %3, ptr %4, align 8
  store ptr %3, ptr %5, align 8
  store ptr null, ptr %6, align 8
  %10 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %2, ptr %10, align 8
  %11 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store ptr %2, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store ptr @.omp_mapper._ZTS3Buf.header, ptr %12, align 8
  store i32 3, ptr %7, align 8
  %13 = getelementptr inbounds nuw i8, ptr %7, i64 4
  store i32 2, ptr %13, align 4
  %14 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %4, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %7, i64 16
  store ptr %5, ptr %15, align 8
  %16 = getelementptr inbounds nuw i8, ptr %7, i64 24
  store ptr @.offload_sizes.1, ptr %16, align 8
  %17 = getelementptr inbounds nuw i8, ptr %7, i64 32
  store ptr @.offload_maptypes.2, ptr %17, align 8
  %18 = getelementptr inbounds nuw i8, ptr %7, i64 40
  store ptr null, ptr %18, align 8
  %19 = getelementptr inbounds nuw i8, ptr %7, i64 48
  store ptr %6, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %7, i64 56
  %21 = getelementptr inbounds nuw i8, ptr %7, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %20, i8 0, i64 16, i1 false)
  store i32 -1, ptr %21, align 8
  %22 = getelementptr inbounds nuw i8, ptr %7, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %22, i8 0, i64 24, i1 false)
  %23 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861c3_by_name_l15.region_id, ptr nonnull %7)
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #4

; Function Attrs: noinline nounwind
define internal void @.omp_mapper._ZTS3Buf.header(ptr noundef %0, ptr noundef %1, ptr noundef %2, i64 noundef %3, i64 noundef %4, ptr noundef %5) #2 {
  %7 = getelementptr i8, ptr %2, i64 %3
  %8 = icmp ugt i64 %3, 16
  %9 = and i64 %4, 8
  %10 = icmp ne ptr %1, %2
  %11 = and i64 %4, 16
  %12 = icmp ne i64 %11, 0
  %13 = and i1 %10, %12
  %14 = or i1 %8, %13
  %15 = icmp eq i64 %9, 0
  %16 = and i1 %15, %14
  br i1 %16, label %17, label %20

17:                                               ; preds = %6
  %18 = and i64 %4, -524
  %19 = or disjoint i64 %18, 512
  tail call void @__tgt_push_mapper_component(ptr %0, ptr %1, ptr %2, i64 %3, i64 %19, ptr %5)
  br label %20

20:                                               ; preds = %17, %6
  %21 = icmp eq i64 %3, 0
  br i1 %21, label %41, label %22

22:                                               ; preds = %20
  %23 = and i64 %4, 3
  br label %24

24:                                               ; preds = %22, %31
  %25 = phi ptr [ %33, %31 ], [ %2, %22 ]
  %26 = tail call i64 @__tgt_mapper_num_components(ptr %0)
  %27 = shl i64 %26, 48
  %28 = or disjoint i64 %27, 1
  switch i64 %23, label %30 [
    i64 0, label %29
    i64 1, label %31
    i64 2, label %29
    i64 3, label %31
  ]

29:                                               ; preds = %24, %24
  br label %31

30:                                               ; preds = %24
  unreachable

31:                                               ; preds = %24, %24, %29
  %32 = phi i64 [ %27, %29 ], [ %28, %24 ], [ %28, %24 ]
  tail call void @__tgt_push_mapper_component(ptr %0, ptr %25, ptr %25, i64 4, i64 %32, ptr null)
  %33 = getelementptr i8, ptr %25, i64 16
  %34 = icmp eq ptr %33, %7
  br i1 %34, label %35, label %24

35:                                               ; preds = %31
  %36 = icmp ne i64 %9, 0
  %37 = and i1 %8, %36
  br i1 %37, label %38, label %41

38:                                               ; preds = %35
  %39 = and i64 %4, -516
  %40 = or disjoint i64 %39, 512
  tail call void @__tgt_push_mapper_component(ptr %0, ptr %1, ptr %2, i64 %3, i64 %40, ptr %5)
  br label %41

41:                                               ; preds = %38, %35, %20
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #4

; Function Attrs: nounwind uwtable
define dso_local void @many(ptr noundef %0) local_unnamed_addr #0 {
  %2 = alloca [3 x %struct.Buf], align 16
  %3 = alloca [1 x ptr], align 8
  %4 = alloca [1 x ptr], align 8
  %5 = alloca [1 x ptr], align 8
  %6 = alloca [1 x ptr], align 8
  %7 = alloca [1 x ptr], align 8
  %8 = alloca [1 x ptr], align 8
  %9 = alloca [1 x ptr], align 8
  %10 = alloca [1 x ptr], align 8
  %11 = alloca [1 x ptr], align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #3
  store i32 2, ptr %2, align 16, !tbaa !17
  %12 = getelementptr inbounds nuw i8, ptr %2, i64 4
  store i32 0, ptr %12, align 4
  %13 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %0, ptr %13, align 8, !tbaa !19
  %14 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store i32 2, ptr %14, align 16, !tbaa !17
  %15 = getelementptr inbounds nuw i8, ptr %2, i64 20
  store i32 0, ptr %15, align 4
  %16 = getelementptr inbounds nuw i8, ptr %2, i64 24
  %17 = getelementptr inbounds nuw i8, ptr %0, i64 8
  store ptr %17, ptr %16, align 8, !tbaa !19
  %18 = getelementptr inbounds nuw i8, ptr %2, i64 32
  store i32 2, ptr %18, align 16, !tbaa !17
  %19 = getelementptr inbounds nuw i8, ptr %2, i64 36
  store i32 0, ptr %19, align 4
  %20 = getelementptr inbounds nuw i8, ptr %2, i64 40
  %21 = getelementptr inbounds nuw i8, ptr %0, i64 16
  store ptr %21, ptr %20, align 8, !tbaa !19
  store ptr %2, ptr %3, align 8
  store ptr %14, ptr %4, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %5, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %3, ptr nonnull %4, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.4, ptr null, ptr nonnull %5)
  store ptr %2, ptr %6, align 8
  store ptr %14, ptr %7, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %8, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %6, ptr nonnull %7, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.6, ptr null, ptr nonnull %8)
  store ptr %2, ptr %9, align 8
  store ptr %14, ptr %10, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %11, align 8
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %9, ptr nonnull %10, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.8, ptr null, ptr nonnull %11)
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #3
  ret void
}

; Function Attrs: nounwind
declare void @__tgt_target_data_begin_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__tgt_target_data_end_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  %1 = alloca [1 x ptr], align 8
  %2 = alloca [1 x ptr], align 8
  %3 = alloca [1 x ptr], align 8
  %4 = alloca %struct.__tgt_kernel_arguments, align 8
  %5 = alloca %struct.Buf, align 8
  %6 = alloca i32, align 4
  %7 = alloca [2 x ptr], align 8
  %8 = alloca [2 x ptr], align 8
  %9 = alloca [2 x ptr], align 8
  %10 = alloca %struct.__tgt_kernel_arguments, align 8
  %11 = alloca [3 x %struct.Buf], align 16
  %12 = alloca [1 x ptr], align 8
  %13 = alloca [1 x ptr], align 8
  %14 = alloca [1 x ptr], align 8
  %15 = alloca [1 x ptr], align 8
  %16 = alloca [1 x ptr], align 8
  %17 = alloca [1 x ptr], align 8
  %18 = alloca [1 x ptr], align 8
  %19 = alloca [1 x ptr], align 8
  %20 = alloca [1 x ptr], align 8
  %21 = alloca [8 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %21) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(32) %21, i8 0, i64 32, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %12)
  call void @llvm.lifetime.start.p0(ptr nonnull %13)
  call void @llvm.lifetime.start.p0(ptr nonnull %14)
  call void @llvm.lifetime.start.p0(ptr nonnull %15)
  call void @llvm.lifetime.start.p0(ptr nonnull %16)
  call void @llvm.lifetime.start.p0(ptr nonnull %17)
  call void @llvm.lifetime.start.p0(ptr nonnull %18)
  call void @llvm.lifetime.start.p0(ptr nonnull %19)
  call void @llvm.lifetime.start.p0(ptr nonnull %20)
  call void @llvm.lifetime.start.p0(ptr nonnull %11) #3
  store i32 2, ptr %11, align 16, !tbaa !17
  %22 = getelementptr inbounds nuw i8, ptr %11, i64 4
  store i32 0, ptr %22, align 4
  %23 = getelementptr inbounds nuw i8, ptr %11, i64 8
  store ptr %21, ptr %23, align 8, !tbaa !19
  %24 = getelementptr inbounds nuw i8, ptr %11, i64 16
  store i32 2, ptr %24, align 16, !tbaa !17
  %25 = getelementptr inbounds nuw i8, ptr %11, i64 20
  store i32 0, ptr %25, align 4
  %26 = getelementptr inbounds nuw i8, ptr %11, i64 24
  %27 = getelementptr inbounds nuw i8, ptr %21, i64 8
  store ptr %27, ptr %26, align 8, !tbaa !19
  %28 = getelementptr inbounds nuw i8, ptr %11, i64 32
  store i32 2, ptr %28, align 16, !tbaa !17
  %29 = getelementptr inbounds nuw i8, ptr %11, i64 36
  store i32 0, ptr %29, align 4
  %30 = getelementptr inbounds nuw i8, ptr %11, i64 40
  %31 = getelementptr inbounds nuw i8, ptr %21, i64 16
  store ptr %31, ptr %30, align 8, !tbaa !19
  store ptr %11, ptr %12, align 8
  store ptr %24, ptr %13, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %14, align 8
  call void @__tgt_target_data_begin_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %12, ptr nonnull %13, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.4, ptr null, ptr nonnull %14)
  store ptr %11, ptr %15, align 8
  store ptr %24, ptr %16, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %17, align 8
  call void @__tgt_target_data_update_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %15, ptr nonnull %16, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.6, ptr null, ptr nonnull %17)
  store ptr %11, ptr %18, align 8
  store ptr %24, ptr %19, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %20, align 8
  call void @__tgt_target_data_end_mapper(ptr nonnull @1, i64 -1, i32 1, ptr nonnull %18, ptr nonnull %19, ptr nonnull @.offload_sizes.7, ptr nonnull @.offload_maptypes.8, ptr null, ptr nonnull %20)
  call void @llvm.lifetime.end.p0(ptr nonnull %11) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %12)
  call void @llvm.lifetime.end.p0(ptr nonnull %13)
  call void @llvm.lifetime.end.p0(ptr nonnull %14)
  call void @llvm.lifetime.end.p0(ptr nonnull %15)
  call void @llvm.lifetime.end.p0(ptr nonnull %16)
  call void @llvm.lifetime.end.p0(ptr nonnull %17)
  call void @llvm.lifetime.end.p0(ptr nonnull %18)
  call void @llvm.lifetime.end.p0(ptr nonnull %19)
  call void @llvm.lifetime.end.p0(ptr nonnull %20)
  call void @llvm.lifetime.start.p0(ptr nonnull %7)
  call void @llvm.lifetime.start.p0(ptr nonnull %8)
  call void @llvm.lifetime.start.p0(ptr nonnull %9)
  call void @llvm.lifetime.start.p0(ptr nonnull %10)
  call void @llvm.lifetime.start.p0(ptr nonnull %5) #3
  store i32 4, ptr %5, align 8, !tbaa !17
  %32 = getelementptr inbounds nuw i8, ptr %5, i64 4
  store i32 0, ptr %32, align 4
  %33 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store ptr %21, ptr %33, align 8, !tbaa !19
  call void @llvm.lifetime.start.p0(ptr nonnull %6) #3
  store i32 0, ptr %6, align 4, !tbaa !10
  store ptr %6, ptr %7, align 8
  store ptr %6, ptr %8, align 8
  store ptr null, ptr %9, align 8
  %34 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store ptr %5, ptr %34, align 8
  %35 = getelementptr inbounds nuw i8, ptr %8, i64 8
  store ptr %5, ptr %35, align 8
  %36 = getelementptr inbounds nuw i8, ptr %9, i64 8
  store ptr @.omp_mapper._ZTS3Buf.header, ptr %36, align 8
  store i32 3, ptr %10, align 8
  %37 = getelementptr inbounds nuw i8, ptr %10, i64 4
  store i32 2, ptr %37, align 4
  %38 = getelementptr inbounds nuw i8, ptr %10, i64 8
  store ptr %7, ptr %38, align 8
  %39 = getelementptr inbounds nuw i8, ptr %10, i64 16
  store ptr %8, ptr %39, align 8
  %40 = getelementptr inbounds nuw i8, ptr %10, i64 24
  store ptr @.offload_sizes.1, ptr %40, align 8
  %41 = getelementptr inbounds nuw i8, ptr %10, i64 32
  store ptr @.offload_maptypes.2, ptr %41, align 8
  %42 = getelementptr inbounds nuw i8, ptr %10, i64 40
  store ptr null, ptr %42, align 8
  %43 = getelementptr inbounds nuw i8, ptr %10, i64 48
  store ptr %9, ptr %43, align 8
  %44 = getelementptr inbounds nuw i8, ptr %10, i64 56
  %45 = getelementptr inbounds nuw i8, ptr %10, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %44, i8 0, i64 16, i1 false)
  store i32 -1, ptr %45, align 8
  %46 = getelementptr inbounds nuw i8, ptr %10, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %46, i8 0, i64 24, i1 false)
  %47 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861c3_by_name_l15.region_id, ptr nonnull %10)
  call void @llvm.lifetime.end.p0(ptr nonnull %6) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %5) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %7)
  call void @llvm.lifetime.end.p0(ptr nonnull %8)
  call void @llvm.lifetime.end.p0(ptr nonnull %9)
  call void @llvm.lifetime.end.p0(ptr nonnull %10)
  call void @llvm.lifetime.start.p0(ptr nonnull %1)
  call void @llvm.lifetime.start.p0(ptr nonnull %2)
  call void @llvm.lifetime.start.p0(ptr nonnull %3)
  call void @llvm.lifetime.start.p0(ptr nonnull %4)
  store i32 4, ptr @by_default.one, align 8, !tbaa !10
  store i32 0, ptr getelementptr inbounds nuw (i8, ptr @by_default.one, i64 4), align 4
  store ptr %21, ptr getelementptr inbounds nuw (i8, ptr @by_default.one, i64 8), align 8, !tbaa !14
  store ptr @by_default.one, ptr %1, align 8
  store ptr @by_default.one, ptr %2, align 8
  store ptr @.omp_mapper._ZTS3Buf.default, ptr %3, align 8
  store i32 3, ptr %4, align 8
  %48 = getelementptr inbounds nuw i8, ptr %4, i64 4
  store i32 1, ptr %48, align 4
  %49 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %1, ptr %49, align 8
  %50 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %2, ptr %50, align 8
  %51 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr @.offload_sizes, ptr %51, align 8
  %52 = getelementptr inbounds nuw i8, ptr %4, i64 32
  store ptr @.offload_maptypes, ptr %52, align 8
  %53 = getelementptr inbounds nuw i8, ptr %4, i64 40
  store ptr null, ptr %53, align 8
  %54 = getelementptr inbounds nuw i8, ptr %4, i64 48
  store ptr %3, ptr %54, align 8
  %55 = getelementptr inbounds nuw i8, ptr %4, i64 56
  %56 = getelementptr inbounds nuw i8, ptr %4, i64 72
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %55, i8 0, i64 16, i1 false)
  store i32 -1, ptr %56, align 8
  %57 = getelementptr inbounds nuw i8, ptr %4, i64 76
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %57, i8 0, i64 24, i1 false)
  %58 = call i32 @__tgt_target_kernel(ptr nonnull @1, i64 -1, i32 -1, i32 0, ptr nonnull @.__omp_offloading_fe00_9861c3_by_default_l8.region_id, ptr nonnull %4)
  %59 = icmp eq i32 %58, 0
  br i1 %59, label %63, label %60

60:                                               ; preds = %0
  %61 = load i32, ptr @by_default.one, align 8, !tbaa !17
  %62 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @by_default.one, i64 8), align 8, !tbaa !19
  store i32 %61, ptr %62, align 4, !tbaa !10
  br label %63

63:                                               ; preds = %0, %60
  call void @llvm.lifetime.end.p0(ptr nonnull %1)
  call void @llvm.lifetime.end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %3)
  call void @llvm.lifetime.end.p0(ptr nonnull %4)
  call void @llvm.lifetime.end.p0(ptr nonnull %21) #3
  ret i32 0
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #2 = { noinline nounwind }
attributes #3 = { nounwind }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }

!omp_offload.info = !{!0, !1}
!llvm.offloading.symbols = !{!2, !3}
!llvm.module.flags = !{!4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = !{i32 0, i32 65024, i32 9986499, !"by_default", i32 8, i32 0, i32 0}
!1 = !{i32 0, i32 65024, i32 9986499, !"by_name", i32 15, i32 0, i32 1}
!2 = !{ptr @.offloading.entry_name}
!3 = !{ptr @.offloading.entry_name.9}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"openmp", i32 51}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 7, !"PIE Level", i32 2}
!8 = !{i32 7, !"uwtable", i32 2}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C/C++ TBAA"}
!14 = !{!15, !15, i64 0}
!15 = !{!"p1 int", !16, i64 0}
!16 = !{!"any pointer", !12, i64 0}
!17 = !{!18, !11, i64 0}
!18 = !{!"Buf", !11, i64 0, !15, i64 8}
!19 = !{!18, !15, i64 8}
