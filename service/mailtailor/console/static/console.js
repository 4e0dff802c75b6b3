// What any page may have.

import "./drops.js";
import "./forms.js";
import "./progress.js";
import "./search.js";
