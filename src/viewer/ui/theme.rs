//! Colours, letters and margins.

use egui::{Color32, Context, CornerRadius, FontDefinitions, Frame, Margin, Shadow, Stroke, TextStyle, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(255, 178, 84);
pub const WARNING: Color32 = Color32::from_rgb(255, 208, 100);
pub const WELL: Color32 = Color32::from_rgb(14, 16, 21);
const BAR: Color32 = Color32::from_rgb(19, 22, 28);
const PANEL: Color32 = Color32::from_rgb(27, 31, 39);

pub fn context() -> Context {
    let (context, mut fonts) = (Context::default(), FontDefinitions::default());
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    // The window's own keys do that.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.panel_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        visuals.selection.bg_fill = Color32::from_rgb(140, 88, 28);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 240, 220));
        visuals.slider_trailing_fill = true;
        visuals.weak_text_color = Some(Color32::from_rgb(146, 153, 166));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_rgb(200, 205, 214);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 54, 66);
        widgets.inactive.fg_stroke.color = Color32::from_rgb(214, 218, 226);
        for (look, fill) in [(&mut widgets.inactive, [46, 52, 64]), (&mut widgets.hovered, [64, 72, 88])] {
            look.bg_fill = Color32::from_rgb(fill[0], fill[1], fill[2]);
            look.weak_bg_fill = look.bg_fill;
            look.corner_radius = CornerRadius::same(3);
        }
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.0);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 260.0;
        style.spacing.scroll = egui::style::ScrollStyle { bar_width: 4.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.3;
    });
    context
}

pub fn bar() -> Frame {
    Frame::NONE.fill(BAR).inner_margin(Margin::symmetric(8, 4))
}

pub fn panel() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin::symmetric(8, 6))
}

/// For what floats over the picture.
pub fn card() -> Frame {
    Frame::NONE.fill(PANEL).corner_radius(5).inner_margin(Margin::symmetric(10, 6))
}
