// A real call, a barrier, local memory and an initialised table: relocations without zero-filled data.
__constant int steps[4] = {3, 5, 7, 11};

__attribute__((noinline)) int walk(int n) { return n < 2 ? steps[n & 3] : walk(n - 1) + walk(n - 2); }

__kernel void gather(__global int *out) {
  __local int seen[64];
  int i = get_local_id(0);
  seen[i & 63] = walk(i & 7);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = seen[63 - (i & 63)] + steps[i & 3];
}
