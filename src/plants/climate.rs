//! The biome and the season: which plants there are, and how high the trees and the snow reach.

use super::{Community, Kind};
use crate::base::setting::{Cache, choice, number, settings};
use crate::base::{Within, choice};
use crate::sources::HEIGHT_RANGE;
use crate::terrain::Terrain;

choice! {
    Biome {
        /// Meadows and spruce, under bare rock and snow
        Alpine = "alpine",
        /// Broadleaved woods, up to the hilltops
        Temperate = "temperate",
        /// Banded sandstone, sand, scrub and cacti
        Desert = "desert",
        /// Tundra, dark rock and ice
        Arctic = "arctic",
        /// Dust and stones, for other worlds
        Bare = "bare",
    }
}

choice! {
    Season {
        Spring = "spring",
        Summer = "summer",
        Autumn = "autumn",
        Winter = "winter",
    }
}

/// The `altitude` at which every biome's trees end.
const TREE_LINE: f64 = 0.5;

settings! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Climate in Natural {
        /// The materials and the plants
        biome: Biome = Biome::Alpine => choice().invalidates(Cache::Pages);
        /// Colours the leaves and the grass, and moves the snow
        season: Season = Season::Summer => choice().invalidates(Cache::Pages);
        /// The height above which snow lies
        snow_line: Option<f64> => number("M", HEIGHT_RANGE).optional()
            .usually("by the biome, the season and the terrain's range").invalidates(Cache::Pages);
        /// The height at which trees end
        tree_line: Option<f64> => number("M", HEIGHT_RANGE).optional()
            .usually("by the biome and the terrain's range").invalidates(Cache::Pages);
    }
}

/// How much of the way from lowland to summit a terrain's own range counts for: hills have no tree line and no snow.
pub fn alpine_share(terrain: &Terrain) -> f64 {
    (terrain.relief() / 2000.0).clamp(0.3, 1.0)
}

impl Climate {
    /// How fast the `altitude` of the rules rises from the terrain's lowlands.
    pub fn altitude_per_metre(&self, terrain: &Terrain) -> f64 {
        let harshness = match self.biome {
            Biome::Temperate | Biome::Desert => 0.6,
            Biome::Alpine | Biome::Bare => 1.0,
            Biome::Arctic => 2.2,
        };
        match self.tree_line {
            Some(line) => TREE_LINE / (line - terrain.usual_range()[0]).max(1e-3),
            None => harshness * alpine_share(terrain) / terrain.relief(),
        }
    }

    #[cfg(feature = "viewer")]
    pub fn tree_line(&self, terrain: &Terrain) -> f64 {
        terrain.usual_range()[0] + TREE_LINE / self.altitude_per_metre(terrain)
    }

    pub fn snow_line(&self, terrain: &Terrain) -> f64 {
        const NONE: f64 = 3.0;
        // From the lowlands to Alpine summits, in each season.
        let shares = match self.biome {
            Biome::Alpine => [0.5, 0.69, 0.61, -0.1],
            Biome::Temperate => [0.85, 1.25, 1.05, 0.25],
            Biome::Desert => [NONE, NONE, NONE, 1.0],
            Biome::Arctic => [0.08, 0.27, 0.16, -0.5],
            Biome::Bare => [NONE; 4],
        };
        let usual = terrain.usual_range()[0] + shares[self.season as usize] * terrain.relief() / alpine_share(terrain);
        self.snow_line.unwrap_or(usual)
    }

    /// What the season multiplies the colour of a tree's leaves by.
    pub fn leaf_tint(&self) -> [f32; 3] {
        match self.season {
            Season::Spring => [1.35, 1.35, 0.9],
            Season::Summer => [1.0; 3],
            Season::Autumn => [3.9, 1.15, 0.6],
            Season::Winter => [1.5, 0.75, 2.0],
        }
    }

    /// The same plants in the same places, as they look in this season. Users' own models stay as they are.
    pub fn in_season(&self, communities: &[Community]) -> Vec<Community> {
        let mut communities = communities.to_vec();
        let all = communities.iter_mut().flat_map(|community| &mut community.species);
        for species in all.filter(|species| species.kind == Some(Kind::Broadleaf) && species.model.is_none()) {
            if self.season == Season::Winter {
                species.kind = Some(Kind::Leafless);
            } else {
                let own = species.color.map_or([1.0; 3], |color| color.map(Within::get));
                species.color =
                    Some([0, 1, 2].map(|channel| Within::clamped(own[channel] * self.leaf_tint()[channel])));
            }
        }
        communities
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Choice;
    use crate::plants::{built_in_communities, check_communities};
    use crate::testing::flow;

    #[test]
    fn every_biome_has_valid_plants_of_its_own_and_its_trees_end_at_the_tree_line() {
        let mut seen = Vec::new();
        for &biome in Biome::ALL {
            let communities = built_in_communities(biome);
            check_communities(communities).unwrap();
            let species = Vec::from_iter(communities.iter().flat_map(|it| &it.species).map(|it| &it.name));
            assert!(!seen.contains(&species), "{biome:?}");
            seen.push(species);

            let climate = Climate { biome, tree_line: Some(700.0), ..Default::default() };
            let altitude = ((700.0 - flow().usual_range()[0]) * climate.altitude_per_metre(&flow())) as f32;
            for woods in communities.iter().filter(|community| community.name == "woods") {
                let curve = woods.rules.for_shaders("", 0).curves[crate::layout::BY_ALTITUDE as usize];
                assert!(curve.at(altitude) < 1e-4 && curve.at(0.9 * altitude) > 0.01, "{biome:?}");
            }
        }
    }

    #[test]
    fn broadleaved_trees_turn_in_autumn_and_are_bare_in_winter() {
        let beech = |season| {
            let climate = Climate { season, ..Default::default() };
            climate.in_season(built_in_communities(Biome::Alpine)).remove(0).species.remove(0)
        };
        assert!(beech(Season::Autumn).color.is_some_and(|[red, green, _]| red.get() > 2.0 * green.get()));
        assert_eq!(
            [Season::Summer, Season::Winter].map(|it| beech(it).kind),
            [Kind::Broadleaf, Kind::Leafless].map(Some)
        );
    }
}
