// Tracks, outlines and points on the ground.

// A node holds all that lies within this share of its side.
const float OVERLAY_MARGIN = 0.25;
// Pixels.
const float WIDEST_STROKE = 16.0;
// In place of a width, on the last edge of an area.
const float ENDS_AREA = -1.0;

struct OverlayNode {
    // Its four children follow each other, row by row from the south-west. Zero for a leaf.
    uint first_child;
    // Its segments: the edges of areas, and then the strokes.
    uint first_area;
    uint first_stroke;
    uint end;
};

struct OverlaySegment {
    // Metres from its node's south-west corner.
    vec2 from;
    vec2 to;
    // The square root of a linear colour, and the opacity.
    uint color;
    // Pixels.
    float width;
};
