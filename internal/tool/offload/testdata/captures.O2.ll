; ModuleID = 'captures.c'
source_filename = "captures.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.__tgt_offload_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
%struct.__tgt_kernel_arguments = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }

@0 = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2050, i32 0, i32 22, ptr @0 }, align 8
@2 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 22, ptr @0 }, align 8
@3 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @0 }, align 8
@.__omp_offloading_fe00_986154_scale_l3.region_id = weak constant i8 0
@.offload_sizes = private unnamed_addr constant [8 x i64] [i64 4, i64 4, i64 0, i64 8, i64 4, i64 4, i64 4, i64 4]
@.offload_maptypes = private unnamed_addr constant [8 x i64] [i64 800, i64 800, i64 35, i64 16384, i64 800, i64 800, i64 800, i64 800]
@.__omp_offloading_fe00_986154_constant_l11.region_id = weak constant i8 0
@.offload_sizes.1 = private unnamed_addr constant [1 x i64] [i64 64]
@.offload_maptypes.2 = private unnamed_addr constant [1 x i64] [i64 547]
@.offloading.entry_name = internal unnamed_addr constant [38 x i8] c"__omp_offloading_fe00_986154_scale_l3\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_986154_scale_l3 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_986154_scale_l3.region_id, ptr @.offloading.entry_name, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8
@.offloading.entry_name.3 = internal unnamed_addr constant [42 x i8] c"__omp_offloading_fe00_986154_constant_l11\00", section ".llvm.rodata.offloading", align 1
@.offloading.entry.__omp_offloading_fe00_986154_constant_l11 = weak local_unnamed_addr constant %struct.__tgt_offload_entry { i64 0, i16 1, i16 1, i32 0, ptr @.__omp_offloading_fe00_986154_constant_l11.region_id, ptr @.offloading.entry_name.3, i64 0, i64 0, ptr null }, section "llvm_offload_entries", align 8

; Function Attrs: nounwind uwtable
define dso_local void @scale(ptr noundef %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, i32 noundef %4) local_unnamed_addr #0 {
  %6 = alloca ptr, align 8
  %7 = alloca [8 x ptr], align 8
  %8 = alloca [8 x ptr], align 8
  %9 = alloca [8 x i64], align 8
  %10 = alloca %struct.__tgt_kernel_arguments, align 8
  store ptr %0, ptr %6, align 8, !tbaa !14
  %11 = add nsw i32 %3, 1
  %12 = shl nsw i32 %3, 1
  %13 = icmp sgt i32 %2, 4
  %14 = add nsw i32 %4, 1
  %15 = zext i32 %2 to i64
  %16 = zext i32 %1 to i64
  %17 = zext i32 %14 to i64
  %18 = zext i1 %13 to i64
  %19 = tail call i32 @__kmpc_global_thread_num(ptr nonnull @3)
  br i1 %13, label %20, label %60

20:                                               ; preds = %5
  %21 = zext i32 %12 to i64
  %22 = zext i32 %11 to i64
  %23 = shl nuw nsw i64 %15, 3
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(64) %9, ptr noundef nonnull align 16 dereferenceable(64) @.offload_sizes, i64 64, i1 false)
  store i64 %15, ptr %7, align 8
  store i64 %15, ptr %8, align 8
  %24 = getelementptr inbounds nuw i8, ptr %7, i64 8
  store i64 %16, ptr %24, align 8
  %25 = getelementptr inbounds nuw i8, ptr %8, i64 8
  store i64 %16, ptr %25, align 8
  %26 = getelementptr inbounds nuw i8, ptr %7, i64 16
  store ptr %0, ptr %26, align 8
  %27 = getelementptr inbounds nuw i8, ptr %8, i64 16
  store ptr %0, ptr %27, align 8
  %28 = getelementptr inbounds nuw i8, ptr %9, i64 16
  store i64 %23, ptr %28, align 8
  %29 = getelementptr inbounds nuw i8, ptr %7, i64 24
  store ptr %6, ptr %29, align 8
  %30 = getelementptr inbounds nuw i8, ptr %8, i64 24
  store ptr %0, ptr %30, align 8
  %31 = getelementptr inbounds nuw i8, ptr %7, i64 32
  store i64 %17, ptr %31, align 8
  %32 = getelementptr inbounds nuw i8, ptr %8, i64 32
  store i64 %17, ptr %32, align 8
  %33 = getelementptr inbounds nuw i8, ptr %7, i64 40
  store i64 %18, ptr %33, align 8
  %34 = getelementptr inbounds nuw i8, ptr %8, i64 40
  store i64 %18, ptr %34, align 8
  %35 = getelementptr inbounds nuw i8, ptr %7, i64 48
  store i64 %22, ptr %35, align 8
  %36 = getelementptr inbounds nuw i8, ptr %8, i64 48
  store i64 %22, ptr %36, align 8
  %37 = getelementptr inbounds nuw i8, ptr %7, i64 56
  store i64 %21, ptr %37, align 8
  %38 = getelementptr inbounds nuw i8, ptr %8, i64 56
  store i64 %21, ptr %38, align 8
  %39 = sub i32 %2, %1
  %40 = add i32 %39, -2
  %41 = zext i32 %40 to i64
  store i32 3, ptr %10, align 8
  %42 = getelementptr inbounds nuw i8, ptr %10, i64 4
  store i32 8, ptr %42, align 4
  %43 = getelementptr inbounds nuw i8, ptr %10, i64 8
  store ptr %7, ptr %43, align 8
  %44 = getelementptr inbounds nuw i8, ptr %10, i64 16
  store ptr %8, ptr %44, align 8
  %45 = getelementptr inbounds nuw i8, ptr %10, i64 24
  store ptr %9, ptr %45, align 8
  %46 = getelementptr inbounds nuw i8, ptr %10, i64 32
  store ptr @.offload_maptypes, ptr %46, align 8
  %47 = getelementptr inbounds nuw i8, ptr %10, i64 40
  %48 = getelementptr inbounds nuw i8, ptr %10, i64 56
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %47, i8 0, i64 16, i1 false)
  store i64 %41, ptr %48, align 8
  %49 = getelementptr inbounds nuw i8, ptr %10, i64 64
  store i64 0, ptr %49, align 8
  %50 = getelementptr inbounds nuw i8, ptr %10, i64 72
  store i32 %11, ptr %50, align 8
  %51 = getelementptr inbounds nuw i8, ptr %10, i64 76
  store i32 0, ptr %51, align 4
  %52 = getelementptr inbounds nuw i8, ptr %10, i64 80
  store i32 0, ptr %52, align 8
  %53 = getelementptr inbounds nuw i8, ptr %10, i64 84
  store i32 %12, ptr %53, align 4
  %54 = getelementptr inbounds nuw i8, ptr %10, i64 88
  store i32 0, ptr %54, align 8
  %55 = getelementptr inbounds nuw i8, ptr %10, i64 92
  store i32 0, ptr %55, align 4
  %56 = getelementptr inbounds nuw i8, ptr %10, i64 96
  store i32 0, ptr %56, align 8
  %57 = call i32 @__tgt_target_kernel(ptr nonnull @3, i64 -1, i32 %11, i32 %12, ptr nonnull @.__omp_offloading_fe00_986154_scale_l3.region_id, ptr nonnull %10)
  %58 = icmp eq i32 %57, 0
  br i1 %58, label %61, label %59

59:                                               ; preds = %20
  call void @__kmpc_push_num_teams(ptr nonnull @3, i32 %19, i32 %11, i32 %12)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr nonnull @3, i32 5, ptr nonnull @__omp_offloading_fe00_986154_scale_l3.omp_outlined, i64 range(i64 0, 4294967296) %15, i64 range(i64 0, 4294967296) %16, ptr %0, i64 range(i64 0, 4294967296) %17, i64 range(i64 0, 2) %18)
  br label %61

60:                                               ; preds = %5
  tail call void @__kmpc_push_num_teams(ptr nonnull @3, i32 %19, i32 %11, i32 %12)
  tail call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr nonnull @3, i32 5, ptr nonnull @__omp_offloading_fe00_986154_scale_l3.omp_outlined, i64 range(i64 0, 4294967296) %15, i64 range(i64 0, 4294967296) %16, ptr %0, i64 range(i64 0, 4294967296) %17, i64 range(i64 0, 2) %18)
  br label %61

61:                                               ; preds = %20, %59, %60
  ret void
}

; Function Attrs: alwaysinline norecurse nounwind uwtable
define internal void @__omp_offloading_fe00_986154_scale_l3.omp_outlined(ptr noalias noundef readonly captures(none) %0, ptr noalias readnone captures(none) %1, i64 noundef %2, i64 noundef %3, ptr noundef %4, i64 noundef %5, i64 noundef %6) #1 {
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = trunc i64 %2 to i32
  %13 = trunc i64 %3 to i32
  %14 = add nsw i32 %13, 1
  %15 = add nsw i32 %12, -1
  %16 = icmp slt i32 %14, %15
  br i1 %16, label %17, label %47

17:                                               ; preds = %7
  %18 = sub i32 %12, %13
  %19 = add i32 %18, -3
  call void @llvm.lifetime.start.p0(ptr nonnull %8) #3
  store i32 0, ptr %8, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %9) #3
  store i32 %19, ptr %9, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %10) #3
  store i32 1, ptr %10, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %11) #3
  store i32 0, ptr %11, align 4, !tbaa !10
  %20 = load i32, ptr %0, align 4, !tbaa !10
  call void @__kmpc_for_static_init_4u(ptr nonnull @1, i32 %20, i32 92, ptr nonnull %11, ptr nonnull %8, ptr nonnull %9, ptr nonnull %10, i32 1, i32 1)
  %21 = load i32, ptr %9, align 4, !tbaa !10
  %22 = call i32 @llvm.umin.i32(i32 %21, i32 %19)
  store i32 %22, ptr %9, align 4, !tbaa !10
  %23 = load i32, ptr %8, align 4, !tbaa !10
  %24 = add i32 %22, 1
  %25 = icmp ult i32 %23, %24
  br i1 %25, label %26, label %46

26:                                               ; preds = %17
  %27 = and i64 %2, 4294967295
  %28 = and i64 %3, 4294967295
  %29 = and i64 %5, 4294967295
  %30 = and i64 %6, 4294967295
  %31 = icmp eq i64 %30, 0
  br label %32

32:                                               ; preds = %26, %40
  %33 = phi i32 [ %22, %26 ], [ %43, %40 ]
  %34 = phi i32 [ %23, %26 ], [ %42, %40 ]
  %35 = load i32, ptr %8, align 4
  %36 = zext i32 %35 to i64
  %37 = zext i32 %33 to i64
  br i1 %31, label %39, label %38

38:                                               ; preds = %32
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr nonnull @3, i32 6, ptr nonnull @__omp_offloading_fe00_986154_scale_l3.omp_outlined.omp_outlined, i64 %36, i64 %37, i64 %27, i64 %28, ptr %4, i64 %29)
  br label %40

39:                                               ; preds = %32
  call void @__kmpc_serialized_parallel(ptr nonnull @3, i32 %20)
  call void @__omp_offloading_fe00_986154_scale_l3.omp_outlined.omp_outlined(ptr nonnull %0, ptr nonnull poison, i64 %36, i64 %37, i64 %27, i64 %28, ptr %4, i64 %29) #3
  call void @__kmpc_end_serialized_parallel(ptr nonnull @3, i32 %20)
  br label %40

40:                                               ; preds = %38, %39
  %41 = load i32, ptr %10, align 4, !tbaa !10
  %42 = add i32 %41, %34
  %43 = load i32, ptr %9, align 4, !tbaa !10
  %44 = add i32 %43, 1
  %45 = icmp ult i32 %42, %44
  br i1 %45, label %32, label %46

46:                                               ; preds = %40, %17
  call void @__kmpc_for_static_fini(ptr nonnull @1, i32 %20)
  br label %47

47:                                               ; preds = %46, %7
  call void @llvm.lifetime.end.p0(ptr nonnull %11) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %10) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %9) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %8) #3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: nounwind
declare void @__kmpc_for_static_init_4u(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32) local_unnamed_addr #3

; Function Attrs: noinline norecurse nounwind uwtable
define internal void @__omp_offloading_fe00_986154_scale_l3.omp_outlined.omp_outlined(ptr noalias noundef readonly captures(none) %0, ptr noalias readnone captures(none) %1, i64 noundef %2, i64 noundef %3, i64 noundef %4, i64 noundef %5, ptr noundef captures(none) %6, i64 noundef %7) #4 {
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = trunc i64 %4 to i32
  %14 = trunc i64 %5 to i32
  %15 = add nsw i32 %14, 1
  %16 = add nsw i32 %13, -1
  %17 = icmp slt i32 %15, %16
  br i1 %17, label %18, label %95

18:                                               ; preds = %8
  %19 = trunc i64 %7 to i32
  call void @llvm.lifetime.start.p0(ptr nonnull %9) #3
  call void @llvm.lifetime.start.p0(ptr nonnull %10) #3
  %20 = trunc i64 %2 to i32
  %21 = trunc i64 %3 to i32
  store i32 %20, ptr %9, align 4, !tbaa !10
  store i32 %21, ptr %10, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %11) #3
  store i32 1, ptr %11, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %12) #3
  store i32 0, ptr %12, align 4, !tbaa !10
  %22 = load i32, ptr %0, align 4, !tbaa !10
  call void @__kmpc_for_static_init_4u(ptr nonnull @2, i32 %22, i32 33, ptr nonnull %12, ptr nonnull %9, ptr nonnull %10, ptr nonnull %11, i32 1, i32 %19)
  %23 = load i32, ptr %10, align 4, !tbaa !10
  %24 = load i32, ptr %9, align 4, !tbaa !10
  %25 = call i32 @llvm.umin.i32(i32 %23, i32 %21)
  %26 = add i32 %25, 1
  %27 = icmp ult i32 %24, %26
  br i1 %27, label %28, label %93

28:                                               ; preds = %18
  %29 = load i32, ptr %11, align 4, !tbaa !10
  %30 = add i32 %24, 1
  %31 = xor i32 %24, -1
  %32 = add i32 %24, %14
  %33 = add i32 %32, 1
  br label %34

34:                                               ; preds = %28, %85
  %35 = phi i32 [ 0, %28 ], [ %91, %85 ]
  %36 = phi i32 [ %26, %28 ], [ %89, %85 ]
  %37 = phi i32 [ %25, %28 ], [ %88, %85 ]
  %38 = phi i32 [ %24, %28 ], [ %86, %85 ]
  %39 = mul i32 %29, %35
  %40 = add i32 %30, %39
  %41 = mul i32 %29, %35
  %42 = add i32 %24, %41
  %43 = call i32 @llvm.umax.i32(i32 %36, i32 %40)
  %44 = sub i32 %43, %42
  %45 = icmp ult i32 %44, 6
  br i1 %45, label %74, label %46

46:                                               ; preds = %34
  %47 = mul i32 %29, %35
  %48 = add i32 %33, %47
  %49 = mul i32 %29, %35
  %50 = sub i32 %31, %49
  %51 = add i32 %30, %47
  %52 = call i32 @llvm.umax.i32(i32 %36, i32 %51)
  %53 = add i32 %52, %50
  %54 = add i32 %48, %53
  %55 = icmp slt i32 %54, %48
  br i1 %55, label %74, label %56

56:                                               ; preds = %46
  %57 = and i32 %44, -4
  %58 = add i32 %38, %57
  %59 = add i32 %38, %15
  br label %60

60:                                               ; preds = %60, %56
  %61 = phi i32 [ 0, %56 ], [ %70, %60 ]
  %62 = add i32 %61, %59
  %63 = sext i32 %62 to i64
  %64 = getelementptr inbounds double, ptr %6, i64 %63
  %65 = getelementptr inbounds nuw i8, ptr %64, i64 16
  %66 = load <2 x double>, ptr %64, align 8, !tbaa !17
  %67 = load <2 x double>, ptr %65, align 8, !tbaa !17
  %68 = fmul <2 x double> %66, splat (double 2.000000e+00)
  %69 = fmul <2 x double> %67, splat (double 2.000000e+00)
  store <2 x double> %68, ptr %64, align 8, !tbaa !17
  store <2 x double> %69, ptr %65, align 8, !tbaa !17
  %70 = add nuw i32 %61, 4
  %71 = icmp eq i32 %70, %57
  br i1 %71, label %72, label %60, !llvm.loop !19

72:                                               ; preds = %60
  %73 = icmp eq i32 %44, %57
  br i1 %73, label %85, label %74

74:                                               ; preds = %46, %34, %72
  %75 = phi i32 [ %38, %46 ], [ %38, %34 ], [ %58, %72 ]
  br label %76

76:                                               ; preds = %74, %76
  %77 = phi i32 [ %83, %76 ], [ %75, %74 ]
  %78 = add i32 %77, %15
  %79 = sext i32 %78 to i64
  %80 = getelementptr inbounds double, ptr %6, i64 %79
  %81 = load double, ptr %80, align 8, !tbaa !17
  %82 = fmul double %81, 2.000000e+00
  store double %82, ptr %80, align 8, !tbaa !17
  %83 = add nuw i32 %77, 1
  %84 = icmp ult i32 %83, %36
  br i1 %84, label %76, label %85, !llvm.loop !22

85:                                               ; preds = %76, %72
  %86 = add i32 %29, %38
  %87 = add i32 %29, %37
  %88 = call i32 @llvm.umin.i32(i32 %87, i32 %21)
  %89 = add i32 %88, 1
  %90 = icmp ult i32 %86, %89
  %91 = add i32 %35, 1
  br i1 %90, label %34, label %92

92:                                               ; preds = %85
  store i32 %86, ptr %9, align 4, !tbaa !10
  br label %93

93:                                               ; preds = %92, %18
  %94 = phi i32 [ %88, %92 ], [ %25, %18 ]
  store i32 %94, ptr %10, align 4, !tbaa !10
  call void @__kmpc_for_static_fini(ptr nonnull @2, i32 %22)
  call void @llvm.lifetime.end.p0(ptr nonnull %12) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %11) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %10) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %9) #3
  br label %95

95:                                               ; preds = %93, %8
  ret void
}

; Function Attrs: nounwind
declare void @__kmpc_for_static_fini(ptr, i32) local_unnamed_addr #3

; Function Attrs: nounwind
declare !callback !23 void @__kmpc_fork_call(ptr, i32, ptr, ...) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__kmpc_serialized_parallel(ptr, i32) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__kmpc_end_serialized_parallel(ptr, i32) local_unnamed_addr #3

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) local_unnamed_addr #3

; Function Attrs: nounwind
declare void @__kmpc_push_num_teams(ptr, i32, i32, i32) local_unnamed_addr #3

; Function Attrs: nounwind
declare !callback !23 void @__kmpc_fork_teams(ptr, i32, ptr, ...) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #5

; Function Attrs: nounwind
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define dso_local void @constant() local_unnamed_addr #0 {
  %1 = alloca [16 x i32], align 16
  %2 = alloca [1 x ptr], align 8
  %3 = alloca [1 x ptr], align 8
  %4 = alloca %struct.__tgt_kernel_arguments, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(64) %1, i8 0, i64 64, i1 false)
  store ptr %1, ptr %2, align 8
  store ptr %1, ptr %3, align 8
  store i32 3, ptr %4, align 8
  %5 = getelementptr inbounds nuw i8, ptr %4, i64 4
  store i32 1, ptr %5, align 4
  %6 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %2, ptr %6, align 8
  %7 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr %3, ptr %7, align 8
  %8 = getelementptr inbounds nuw i8, ptr %4, i64 24
  store ptr @.offload_sizes.1, ptr %8, align 8
  %9 = getelementptr inbounds nuw i8, ptr %4, i64 32
  store ptr @.offload_maptypes.2, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %4, i64 40
  %11 = getelementptr inbounds nuw i8, ptr %4, i64 56
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %10, i8 0, i64 16, i1 false)
  store i64 16, ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %4, i64 64
  store i64 0, ptr %12, align 8
  %13 = getelementptr inbounds nuw i8, ptr %4, i64 72
  store <4 x i32> <i32 2, i32 0, i32 0, i32 4>, ptr %13, align 8
  %14 = getelementptr inbounds nuw i8, ptr %4, i64 88
  store i32 0, ptr %14, align 8
  %15 = getelementptr inbounds nuw i8, ptr %4, i64 92
  store i32 0, ptr %15, align 4
  %16 = getelementptr inbounds nuw i8, ptr %4, i64 96
  store i32 0, ptr %16, align 8
  %17 = call i32 @__tgt_target_kernel(ptr nonnull @3, i64 -1, i32 2, i32 4, ptr nonnull @.__omp_offloading_fe00_986154_constant_l11.region_id, ptr nonnull %4)
  %18 = icmp eq i32 %17, 0
  br i1 %18, label %21, label %19

19:                                               ; preds = %0
  %20 = call i32 @__kmpc_global_thread_num(ptr nonnull @3)
  call void @__kmpc_push_num_teams(ptr nonnull @3, i32 %20, i32 2, i32 4)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr nonnull @3, i32 1, ptr nonnull @__omp_offloading_fe00_986154_constant_l11.omp_outlined, ptr nonnull align 4 dereferenceable(64) %1)
  br label %21

21:                                               ; preds = %19, %0
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #6

; Function Attrs: alwaysinline norecurse nounwind uwtable
define internal void @__omp_offloading_fe00_986154_constant_l11.omp_outlined(ptr noalias noundef readonly captures(none) %0, ptr noalias readnone captures(none) %1, ptr noundef nonnull align 4 dereferenceable(64) %2) #1 {
  %4 = alloca i32, align 4
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  %7 = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #3
  store i32 0, ptr %4, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %5) #3
  store i32 15, ptr %5, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %6) #3
  store i32 1, ptr %6, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %7) #3
  store i32 0, ptr %7, align 4, !tbaa !10
  %8 = load i32, ptr %0, align 4, !tbaa !10
  call void @__kmpc_for_static_init_4(ptr nonnull @1, i32 %8, i32 92, ptr nonnull %7, ptr nonnull %4, ptr nonnull %5, ptr nonnull %6, i32 1, i32 1)
  %9 = load i32, ptr %5, align 4, !tbaa !10
  %10 = call i32 @llvm.smin.i32(i32 %9, i32 15)
  store i32 %10, ptr %5, align 4, !tbaa !10
  %11 = load i32, ptr %4, align 4, !tbaa !10
  %12 = icmp sgt i32 %11, %10
  br i1 %12, label %23, label %13

13:                                               ; preds = %3, %13
  %14 = phi i32 [ %21, %13 ], [ %10, %3 ]
  %15 = phi i32 [ %20, %13 ], [ %11, %3 ]
  %16 = load i32, ptr %4, align 4
  %17 = zext i32 %16 to i64
  %18 = zext i32 %14 to i64
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr nonnull @3, i32 3, ptr nonnull @__omp_offloading_fe00_986154_constant_l11.omp_outlined.omp_outlined, i64 %17, i64 %18, ptr nonnull %2)
  %19 = load i32, ptr %6, align 4, !tbaa !10
  %20 = add nsw i32 %19, %15
  %21 = load i32, ptr %5, align 4, !tbaa !10
  %22 = icmp sgt i32 %20, %21
  br i1 %22, label %23, label %13

23:                                               ; preds = %13, %3
  call void @__kmpc_for_static_fini(ptr nonnull @1, i32 %8)
  call void @llvm.lifetime.end.p0(ptr nonnull %7) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %6) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %5) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #3
  ret void
}

; Function Attrs: nounwind
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32) local_unnamed_addr #3

; Function Attrs: alwaysinline norecurse nounwind uwtable
define internal void @__omp_offloading_fe00_986154_constant_l11.omp_outlined.omp_outlined(ptr noalias noundef readonly captures(none) %0, ptr noalias readnone captures(none) %1, i64 noundef %2, i64 noundef %3, ptr noundef nonnull writeonly align 4 captures(none) dereferenceable(64) %4) #1 {
  %6 = alloca i32, align 4
  %7 = alloca i32, align 4
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %6) #3
  call void @llvm.lifetime.start.p0(ptr nonnull %7) #3
  %10 = trunc i64 %2 to i32
  %11 = trunc i64 %3 to i32
  store i32 %10, ptr %6, align 4, !tbaa !10
  store i32 %11, ptr %7, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %8) #3
  store i32 1, ptr %8, align 4, !tbaa !10
  call void @llvm.lifetime.start.p0(ptr nonnull %9) #3
  store i32 0, ptr %9, align 4, !tbaa !10
  %12 = load i32, ptr %0, align 4, !tbaa !10
  call void @__kmpc_for_static_init_4(ptr nonnull @2, i32 %12, i32 34, ptr nonnull %9, ptr nonnull %6, ptr nonnull %7, ptr nonnull %8, i32 1, i32 1)
  %13 = load i32, ptr %7, align 4, !tbaa !10
  %14 = call i32 @llvm.smin.i32(i32 %13, i32 15)
  store i32 %14, ptr %7, align 4, !tbaa !10
  %15 = load i32, ptr %6, align 4, !tbaa !10
  %16 = icmp sgt i32 %15, %14
  br i1 %16, label %51, label %17

17:                                               ; preds = %5
  %18 = sext i32 %15 to i64
  %19 = add nsw i32 %14, 1
  %20 = sub i32 %14, %15
  %21 = zext i32 %20 to i64
  %22 = add nuw nsw i64 %21, 1
  %23 = icmp ult i32 %20, 7
  br i1 %23, label %42, label %24

24:                                               ; preds = %17
  %25 = and i64 %22, 8589934584
  %26 = add nsw i64 %25, %18
  %27 = insertelement <4 x i32> poison, i32 %15, i64 0
  %28 = shufflevector <4 x i32> %27, <4 x i32> poison, <4 x i32> zeroinitializer
  %29 = add <4 x i32> %28, <i32 0, i32 1, i32 2, i32 3>
  %30 = getelementptr i32, ptr %4, i64 %18
  br label %31

31:                                               ; preds = %31, %24
  %32 = phi i64 [ 0, %24 ], [ %37, %31 ]
  %33 = phi <4 x i32> [ %29, %24 ], [ %38, %31 ]
  %34 = add <4 x i32> %33, splat (i32 4)
  %35 = getelementptr i32, ptr %30, i64 %32
  %36 = getelementptr inbounds nuw i8, ptr %35, i64 16
  store <4 x i32> %33, ptr %35, align 4, !tbaa !10
  store <4 x i32> %34, ptr %36, align 4, !tbaa !10
  %37 = add nuw i64 %32, 8
  %38 = add <4 x i32> %33, splat (i32 8)
  %39 = icmp eq i64 %37, %25
  br i1 %39, label %40, label %31, !llvm.loop !25

40:                                               ; preds = %31
  %41 = icmp eq i64 %22, %25
  br i1 %41, label %51, label %42

42:                                               ; preds = %17, %40
  %43 = phi i64 [ %18, %17 ], [ %26, %40 ]
  br label %44

44:                                               ; preds = %42, %44
  %45 = phi i64 [ %48, %44 ], [ %43, %42 ]
  %46 = getelementptr inbounds i32, ptr %4, i64 %45
  %47 = trunc nsw i64 %45 to i32
  store i32 %47, ptr %46, align 4, !tbaa !10
  %48 = add nsw i64 %45, 1
  %49 = trunc i64 %48 to i32
  %50 = icmp eq i32 %19, %49
  br i1 %50, label %51, label %44, !llvm.loop !26

51:                                               ; preds = %44, %40, %5
  call void @__kmpc_for_static_fini(ptr nonnull @2, i32 %12)
  call void @llvm.lifetime.end.p0(ptr nonnull %9) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %8) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %7) #3
  call void @llvm.lifetime.end.p0(ptr nonnull %6) #3
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  %1 = alloca [12 x double], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(96) %1, i8 0, i64 96, i1 false)
  call void @scale(ptr noundef nonnull %1, i32 noundef 0, i32 noundef 12, i32 noundef 1, i32 noundef 2)
  call void @constant()
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #3
  ret i32 0
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umax.i32(i32, i32) #7

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { alwaysinline norecurse nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nounwind }
attributes #4 = { noinline norecurse nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #7 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!omp_offload.info = !{!0, !1}
!llvm.offloading.symbols = !{!2, !3}
!llvm.module.flags = !{!4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = !{i32 0, i32 65024, i32 9986388, !"constant", i32 11, i32 0, i32 1}
!1 = !{i32 0, i32 65024, i32 9986388, !"scale", i32 3, i32 0, i32 0}
!2 = !{ptr @.offloading.entry_name}
!3 = !{ptr @.offloading.entry_name.3}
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
!15 = !{!"p1 double", !16, i64 0}
!16 = !{!"any pointer", !12, i64 0}
!17 = !{!18, !18, i64 0}
!18 = !{!"double", !12, i64 0}
!19 = distinct !{!19, !20, !21}
!20 = !{!"llvm.loop.isvectorized", i32 1}
!21 = !{!"llvm.loop.unroll.runtime.disable"}
!22 = distinct !{!22, !20}
!23 = !{!24}
!24 = !{i64 2, i64 -1, i64 -1, i1 true}
!25 = distinct !{!25, !20, !21}
!26 = distinct !{!26, !21, !20}
