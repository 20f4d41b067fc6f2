/* A library to load with dlopen. */
char plug_in_array[160 << 20];
