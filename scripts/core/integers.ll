; Conversions from a float to an integer. LLVM's own is undefined for NaN and out of range, and
; processors differ there. These give the least integer, as x86-64 did for release 1.
; Their linkage lets `machine_code.optimise` put a processor's own instructions in their place.

define linkonce_odr i32 @to_i32(double %value) alwaysinline {
  %size = call double @llvm.fabs(double %value)
  %fits = fcmp olt double %size, 2147483648.0
  %safe = select i1 %fits, double %value, double -2147483648.0
  %whole = fptosi double %safe to i32
  ret i32 %whole
}

define linkonce_odr i64 @to_i64(double %value) alwaysinline {
  %size = call double @llvm.fabs(double %value)
  %fits = fcmp olt double %size, 9223372036854775808.0
  %safe = select i1 %fits, double %value, double -9223372036854775808.0
  %whole = fptosi double %safe to i64
  ret i64 %whole
}
