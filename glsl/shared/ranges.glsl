// The constants of the terrain `ranges`, and of the stripes that erode it.

const float STRIPES_PER_CELL = 1.0;

// Its octaves: plain noise from the continents down, and then the gullies.
const int RANGES_NOISES = 9;
const int RANGES_GULLIES = 6;
// Metres from the largest gullies' middle height to their crests.
const float RANGES_DEPTH = 440.0;
// An octave of gullies strays from a line t of its cells long by about this times t squared.
const float RANGES_BEND = 16.0;
