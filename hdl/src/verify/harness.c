/* Calls generated functions on arrays in files. */
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

/* An element that the function leaves alone shows as this pattern. */
static void *blank(size_t size)
{
    unsigned char *bytes = malloc(size);
    require(bytes != NULL, "malloc");
    for (size_t at = 0; at < size; at++) {
        bytes[at] = 0xa5;
    }
    return bytes;
}

static void *load(const char *name, size_t size)
{
    void *bytes = blank(size);
    FILE *file = fopen(name, "rb");
    require(file && fread(bytes, 1, size, file) == size && fclose(file) == 0, name);
    return bytes;
}

static void save(const char *name, size_t size, const void *bytes)
{
    FILE *file = fopen(name, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, name);
}

