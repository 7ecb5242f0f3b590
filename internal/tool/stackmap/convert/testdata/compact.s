# The source of compact.o, a small seed for the fuzzer: llvm-mc -triple=x86_64-linux-gnux32 -filetype=obj --crel
	.weak	f
	.section	.text.f,"axG",@progbits,f,comdat
f:	call	collect
1:	ret
	.addrsig
	.addrsig_sym	collect
	.section	.llvm_stackmaps,"a",@progbits
	.long	3, 1, 0, 1
	.quad	f, 8, 1, 7
	.long	1b-f, 0, 0, 0
