// Runs ../saxpy.comp on four threads of its own, with nothing of Lanewise but an object file and its header.
//
//   lanewise compile ../saxpy.comp -o saxpy.o
//   cc saxpy_main.c saxpy.o -pthread -o saxpy && ./saxpy
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "saxpy.h"

enum { length = 100000, thread_count = 4 };

typedef struct share {
  const saxpy_arguments* arguments;
  uint64_t first, end;
  const char* problem;
} share;

static void* run_share(void* data) {
  share* own = data;
  void* scratch = malloc(SAXPY_SCRATCH_BYTES);
  own->problem = saxpy_run(own->arguments, own->first, own->end, scratch);
  free(scratch);
  return NULL;
}

int main(void) {
  static float x[length], y[length];
  for (int i = 0; i < length; ++i) {
    x[i] = (float)i;
    y[i] = 1;
  }
  const saxpy_arguments arguments = {
      .groups = {(length + SAXPY_WORKGROUP_SIZE_X - 1) / SAXPY_WORKGROUP_SIZE_X, 1, 1},
      .x = {x, sizeof x},
      .y = {y, sizeof y},
      .push_constants = {.a = 2.5f},
  };

  const uint64_t groups = saxpy_group_count(&arguments);
  share shares[thread_count];
  pthread_t threads[thread_count];
  for (unsigned i = 0; i < thread_count; ++i) {
    shares[i] = (share){&arguments, groups * i / thread_count, groups * (i + 1) / thread_count, NULL};
    if (pthread_create(&threads[i], NULL, run_share, &shares[i]) != 0) return 1;
  }
  for (unsigned i = 0; i < thread_count; ++i) {
    pthread_join(threads[i], NULL);
    if (shares[i].problem) {
      fprintf(stderr, "%s\n", shares[i].problem);
      return 1;
    }
  }
  printf("y[0] = %.1f, y[%d] = %.1f\n", y[0], length - 1, y[length - 1]);
  return 0;
}
