use std::io::Write;

use super::*;

const WALK: [DVec2; 3] = [DVec2::new(8.0, 46.0), DVec2::new(8.01, 46.0), DVec2::new(8.01, 46.02)];
const POINTS: &str = "<trkpt lat='46' lon='8'/><trkpt lat='46' lon='8.01'/><trkpt lat='46.02' lon='8.01'/>";
const POSITIONS: &str = "[[8, 46], [8.01, 46, 700], [8.01, 46.02]]";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Features, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_features(&folder.path().join(name)).map_err(|error| format!("{error:#}"))
}

fn figures(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Figure> {
    read(name, bytes).unwrap().into_iter().map(|(figure, _)| figure).collect()
}

fn gpx(points: &str) -> String {
    format!("<?xml version='1.0'?>\n<gpx><trk><name>A & B</name><trkseg>{points}</trkseg></trk></gpx>")
}

fn kml(geometry: &str) -> String {
    format!("<kml><Document><Placemark>{geometry}</Placemark></Document></kml>")
}

#[test]
fn a_walk_is_the_same_however_it_was_saved() {
    let line_string = kml("<LineString><coordinates>\n8,46,0 8.01, 46\n\t8.01,46.02,0\n</coordinates></LineString>");
    let coords = ["8 46 0", "", "8.01 46 0", "8.01 46.02 0"].map(|coord| format!("<gx:coord>{coord}</gx:coord>"));
    let line = format!(r#"{{"type": "LineString", "coordinates": {POSITIONS}}}"#);
    let empty = r#"{"type": "Feature", "geometry": {"type": "Point", "coordinates": []}}"#;
    let compound = r#"{"crs": {"properties": {"name": "urn:ogc:def:crs,crs:EPSG::4326,crs:EPSG::5773"}}, "#;

    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(gpx(POINTS).as_bytes()).unwrap();
    let mut zipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zipped.start_file("doc.kml", zip::write::SimpleFileOptions::default()).unwrap();
    zipped.write_all(line_string.as_bytes()).unwrap();
    let wide = format!("\u{feff}{}", gpx(POINTS)).encode_utf16().flat_map(u16::to_le_bytes).collect();

    let files: [(&str, Vec<u8>); 12] = [
        ("a.GPX", gpx(POINTS).into()),
        ("a.gpx", wide),
        ("a.gpx", format!("\u{feff}{}", gpx(&POINTS.replace('.', ","))).into()),
        ("a.gpx", gpx(&format!("<trkpt><a:b/></trkpt><trkpt lat='0' lon='0'/>{POINTS}<trkpt lat='' lon=''/>")).into()),
        ("a.gpx.gz", gzipped.finish().unwrap()),
        ("a.kml", line_string.into()),
        ("a.kml", kml(&format!("<gx:Track>{}</gx:Track>", coords.concat())).into()),
        ("a.kmz", zipped.finish().unwrap().into_inner()),
        ("a.json", format!("\u{feff}{line}").into()),
        ("a.geojson", format!("\x1e{empty}\n\x1e{line}\n").into()),
        ("a.geojson", format!(r#"{{"type": "FeatureCollection", "features": [{empty}, {line}]}}"#).into()),
        ("a.geojson", line.replacen('{', compound, 1).into()),
    ];
    for (name, bytes) in files {
        assert_eq!(figures(name, &bytes), [Figure::Line(WALK.into())], "{}", String::from_utf8_lossy(&bytes));
        assert!(read(name, &bytes[..bytes.len() - 9]).is_err(), "{name}");
    }
}

#[test]
fn a_route_has_its_garmin_shape_and_crosses_180_degrees_the_short_way() {
    let route = "<gpx><wpt lat='1' lon='2'/><rte><rtept lat='0' lon='179'><gpxx:rpt lat='1' lon='-179.5'/></rtept>
        <rtept lat='0' lon='-179'/></rte></gpx>";
    let way = [[179.0, 0.0], [180.5, 1.0], [181.0, 0.0]].map(DVec2::from);
    assert_eq!(figures("a.gpx", route), [Figure::Point(DVec2::new(2.0, 1.0)), Figure::Route(way.into())]);
    for meant in [&[[-180.0, 0.0], [180.0, 0.0]][..], &[[-90.0, 0.0], [0.0, 0.0], [90.0, 0.0]]] {
        let line = format!(r#"{{"type": "LineString", "coordinates": {meant:?}}}"#);
        assert_eq!(figures("a.json", line), [Figure::Line(meant.iter().copied().map(DVec2::from).collect())]);
    }
}

#[test]
fn a_placemark_takes_its_style_through_a_style_map() {
    let text = "<kml><StyleMap id='both'><Pair><key>normal</key><styleUrl>#a</styleUrl></Pair>
        <Pair><key>highlight</key><styleUrl>#b</styleUrl></Pair></StyleMap>
        <Placemark><styleUrl>#both</styleUrl><Polygon><LinearRing><coordinates>8,46 8.01,46 8.01,46.02</coordinates>
        </LinearRing></Polygon></Placemark>
        <Style id='a'><LineStyle><color>ff0080ff</color><width>5</width></LineStyle></Style></kml>";
    let (stroke, stroke_opacity, stroke_width) = (Some([255, 128, 0]), Some(1.0), Some(5.0));
    let style = FeatureStyle { stroke, stroke_opacity, stroke_width, ..Default::default() };
    assert_eq!(read("a.kml", text), Ok(vec![(Figure::Area(vec![WALK.into()]), style)]));
}

#[test]
fn a_geometry_may_be_on_a_map_and_faults_are_named() {
    let in_utm = r#"{"type": "Feature", "geometry": {CRS "type": "Point", "coordinates": [500000, 0, 12]}}"#;
    let crs = r#""crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG:6.6:32632"}},"#;
    let [Figure::Point(point)] = figures("a.json", in_utm.replace("CRS", crs))[..] else { panic!() };
    assert!(point.distance(DVec2::new(9.0, 0.0)) < 1e-9);
    for (name, text, cause) in [
        ("a.json", &*in_utm.replace("CRS", ""), "Save it in WGS 84"),
        ("a.gpx", "<gpx>\n<wpt lat='x' lon='2'/></gpx>", "line 2"),
        ("a.gpx", "<gpx/>", "no tracks"),
        ("a.gpx", "<kml/>", "no GPX"),
        ("a.shp", "", ".geojson"),
    ] {
        assert!(read(name, text).unwrap_err().contains(cause), "{cause}");
    }
}
