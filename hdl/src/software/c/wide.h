#ifndef __SIZEOF_INT128__
#error "this design has integers of over 64 bits, which this compiler lacks: cast to narrower types"
#endif
#ifndef PSIRAY_INT128
#define PSIRAY_INT128
__extension__ typedef __int128 int128_t;
__extension__ typedef unsigned __int128 uint128_t;
#endif
